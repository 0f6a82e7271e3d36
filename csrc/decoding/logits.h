// The two passes over a row of logits on the host. All else reads only the few likeliest tokens.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <vector>

#include "intrinsics.h"

namespace toxcls {

inline float higher(float known, float other) { return other > known ? other : known; }

// Writes the `count` likeliest of at least so many tokens, the best first. Of equals the first wins, as in argmax.
inline void likeliest(const float* logits, size_t size, size_t count, int64_t* tokens, float* values) {
  // Tokens are dealt into lanes, whose maxima are found at the speed of memory. Few lanes can then hold a winner.
  const auto maxima = [](const float* all, size_t size, size_t lanes) {
    std::vector<float> found(std::min(size, lanes), -INFINITY);
    size_t first = 0;
    for (; first + 4 * lanes <= size; first += 4 * lanes) {  // four streams keep the memory busier than one
      const float *a = all + first, *b = a + lanes, *c = b + lanes, *d = c + lanes;
      for (size_t lane = 0; lane < lanes; ++lane)
        found[lane] = higher(higher(higher(higher(found[lane], a[lane]), b[lane]), c[lane]), d[lane]);
    }
    for (; first < size; first += lanes) {
      for (size_t lane = 0, end = std::min(lanes, size - first); lane < end; ++lane)
        found[lane] = higher(found[lane], all[first + lane]);
    }
    return found;
  };
  const std::vector<float> peaks = maxima(logits, size, 32 * count + 16);  // a power of two would crowd the cache
  std::vector<float> ranked = maxima(peaks.data(), peaks.size(), 3 * count);
  std::nth_element(ranked.begin(), ranked.begin() + count - 1, ranked.end(), std::greater<float>());
  const float least = ranked[count - 1];

  std::vector<std::pair<float, int64_t>> found;  // minus the logit
  found.reserve(2 * count);
  for (size_t lane = 0, lanes = peaks.size(); lane < lanes; ++lane) {
    if (!(peaks[lane] > least)) continue;
    for (size_t id = lane; id < size; id += lanes) {
      if (logits[id] > least) found.emplace_back(-logits[id], id);
    }
  }
  for (size_t id = 0; found.size() < count && id < size; ++id) {
    if (logits[id] == least) found.emplace_back(-least, id);
  }
  std::sort(found.begin(), found.end());
  found.resize(count, {NAN, 0});  // there are fewer only among NaNs
  for (size_t at = 0; at < count; ++at) values[at] = -found[at].first, tokens[at] = found[at].second;
}

// Copies the logits, less `amount` where the token's bit is set.
inline void lower(const float* logits, size_t size, const uint8_t* bans, float amount, float* out) {
  const size_t bytes = (size + 7) / 8;
  if (std::isinf(amount) && bans[0] == 255 && !std::memcmp(bans, bans + 1, bytes - 1)) {
    static const std::vector<float> nothing(2048, -INFINITY);  // the library copies with wider stores than a loop has
    for (size_t at = 0; at < size; at += nothing.size())
      std::copy_n(nothing.data(), std::min(nothing.size(), size - at), out + at);
    return;
  }
  std::copy_n(logits, size, out);
  for (size_t byte = 0; byte < bytes; ++byte) {
    while (byte + 8 < bytes && !std::memcmp(bans + byte, "\0\0\0\0\0\0\0", 8)) byte += 8;
    for (unsigned bits = bans[byte]; bits && byte * 8 + lowest_bit(bits) < size; bits &= bits - 1)
      out[byte * 8 + lowest_bit(bits)] -= amount;
  }
}

}  // namespace toxcls
