// The two passes over a row of logits on the host. All else reads only the few likeliest tokens.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <vector>

#include "intrinsics.h"

namespace toxcls {

// Writes the `count` likeliest of at least so many tokens, the best first. Of equals the first wins, as in argmax.
inline void likeliest(const float* logits, size_t size, size_t count, int64_t* tokens, float* values) {
  // Only `count` of the lanes can hold a winner, and their maxima are found at the speed of memory.
  const size_t lanes = std::min(size, 8 * count);
  std::vector<float> peaks(lanes, -INFINITY);
  for (size_t first = 0; first < size; first += lanes) {
    const float* part = logits + first;
    for (size_t lane = 0, end = std::min(lanes, size - first); lane < end; ++lane) peaks[lane] = std::max(peaks[lane], part[lane]);
  }
  std::vector<float> ranked = peaks;
  std::nth_element(ranked.begin(), ranked.begin() + count - 1, ranked.end(), std::greater<float>());
  const float least = ranked[count - 1];

  std::vector<std::pair<float, int64_t>> found;  // minus the logit
  size_t ties = 0;
  for (size_t lane = 0; lane < lanes; ++lane) {
    for (size_t id = lane; peaks[lane] >= least && id < size; id += lanes) {
      if (logits[id] > least || (logits[id] == least && ties++ < count)) found.emplace_back(-logits[id], id);
    }
  }
  std::sort(found.begin(), found.end());
  found.resize(count, {NAN, 0});  // there are fewer only among NaNs
  for (size_t at = 0; at < count; ++at) values[at] = -found[at].first, tokens[at] = found[at].second;
}

// Copies the logits, less `amount` where the token's bit is set.
inline void lower(const float* logits, size_t size, const uint8_t* bans, float amount, float* out) {
  for (size_t first = 0; first < size; first += 64) {
    const size_t count = std::min<size_t>(64, size - first);
    uint64_t bits = 0;
    for (size_t byte = 0; byte * 8 < count; ++byte) bits |= uint64_t{bans[first / 8 + byte]} << byte * 8;
    if (count < 64) bits &= (uint64_t{1} << count) - 1;
    if (!~bits && std::isinf(amount)) {
      std::fill_n(out + first, 64, -INFINITY);
      continue;
    }
    for (size_t at = first; at < first + count; ++at) out[at] = logits[at];
    for (; bits; bits &= bits - 1) out[first + lowest_bit(bits)] -= amount;
  }
}

}  // namespace toxcls
