#include "text/utf8.h"

#include <algorithm>
#include <cstring>

#include "text/utf8_scalar.h"
#include "text/utf8_vector.h"

namespace toxcls {
namespace {

constexpr int64_t kBytesAtOnce = 1 << 16;
constexpr size_t kWord = 16;

// How many of the next kWord bytes are ASCII before one that is not.
inline size_t ascii_run(const uint8_t* at) {
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
  uint64_t halves[2];
  std::memcpy(halves, at, kWord);
  const uint64_t low = halves[0] & 0x8080808080808080, high = halves[1] & 0x8080808080808080;
  return low ? __builtin_ctzll(low) / 8 : high ? 8 + __builtin_ctzll(high) / 8 : kWord;
#else
  return std::find_if(at, at + kWord, [](uint8_t byte) { return byte > 0x7F; }) - at;
#endif
}

}  // namespace

bool Utf8Texts::read(const uint8_t* data, const int64_t* edges, size_t count) {
  texts.clear();
  wide_.clear();
  used_ = 0;
  count = std::min<size_t>(count, std::lower_bound(edges, edges + count, edges[0] + kBytesAtOnce) - edges);
  count = std::min<size_t>(count, kBytesAtOnce / 16);
  narrow_.resize(std::max<size_t>(narrow_.size(), edges[count] - edges[0] + std::max(kWord, kVectorSlack)));
  for (size_t at = 0; at < count; ++at) {
    const bool has_slack = edges[count] - edges[at + 1] >= static_cast<int64_t>(kVectorSlack);
    uint16_t* const first = narrow_.data() + used_;
    if (uint16_t* end = has_slack ? decode_in_vectors(data + edges[at], edges[at + 1] - edges[at], first) : nullptr) {
      add_narrow(end - first);
    } else if (!add(data + edges[at], data + edges[at + 1])) {
      return false;
    }
  }
  return true;
}

void Utf8Texts::add_narrow(size_t size) {
  Text& text = texts.emplace_back();  // filled in place: a copy would wait for its own stores
  text.data = narrow_.data() + used_, text.size = size, text.width = 2;
  used_ += size;
}

bool Utf8Texts::add(const uint8_t* from, const uint8_t* end) {
  uint16_t *const first = narrow_.data() + used_, *out = first;
  char32_t code = 0;
  for (const uint8_t* at = from; at < end && code <= 0xFFFF;) {
    if (*at < 0x80 && end - at >= static_cast<ptrdiff_t>(kWord)) {
      uint8_t bytes[kWord];  // a copy cannot alias the output, so the loop becomes vector instructions
      std::memcpy(bytes, at, kWord);
      for (size_t each = 0; each < kWord; ++each) out[each] = bytes[each];
      const size_t run = ascii_run(at);
      at += run, out += run;
    } else {
      *out++ = static_cast<uint16_t>(code = next_character(at, end));
    }
  }
  if (code <= 0xFFFF) {
    add_narrow(out - first);
    return true;
  }
  std::vector<uint32_t>& codes = wide_.emplace_back();
  codes.reserve(end - from);
  while (from < end) {
    if (codes.emplace_back(next_character(from, end)) == kInvalid) return false;
  }
  texts.push_back({codes.data(), codes.size(), 4});
  return true;
}

std::vector<int64_t> line_edges(std::string_view bytes, char newline) {
  std::vector<int64_t> edges{0};
  for (size_t at = 0; (at = bytes.find(newline, at)) != bytes.npos;) edges.push_back(++at);
  return edges;
}

}  // namespace toxcls
