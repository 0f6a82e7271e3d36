#include "text/utf8.h"

#include "instructions.h"
#include "intrinsics.h"
#include "text/utf8_scalar.h"

#ifdef TOXCLS_X86
#include <emmintrin.h>
#endif

namespace toxcls {
namespace {

constexpr size_t kAtOnce = 128;  // so that a count fits into a byte, and a vector holds as many as can be

Census plain_census(std::string_view bytes) {
  Census census;
  const auto count = [&](const char* first, size_t size) {
    uint8_t newlines = 0, east_asian = 0;
    for (const uint8_t byte : std::string_view(first, size)) newlines += byte == '\n', east_asian += uint8_t(byte - 0xE4) <= 0xED - 0xE4;
    census.newlines += newlines, census.east_asian += east_asian;
  };
  for (; bytes.size() >= kAtOnce; bytes.remove_prefix(kAtOnce)) count(bytes.data(), kAtOnce);
  count(bytes.data(), bytes.size());
  return census;
}

}  // namespace

Census (*const census_of)(std::string_view) = widest<plain_census, Census, std::string_view>();

Text decoded(std::string_view bytes, std::u32string& codes) {
  if (codes.size() < bytes.size()) codes.resize(bytes.size());
  char32_t* out = codes.data();
  for (const auto *at = reinterpret_cast<const uint8_t*>(bytes.data()), *end = at + bytes.size(); at < end; ++out) {
    if ((*out = next_character(at, end)) == kInvalid) throw NotUtf8();
  }
  return {codes.data(), static_cast<size_t>(out - codes.data()), sizeof(char32_t)};
}

void mark_foreign(const Utf8Texts& texts, std::u32string& codes) {
  const auto may_be_foreign = [&](size_t first, size_t last) {
    const bool has_slack = texts.edges[texts.size()] - texts.edges[last] > static_cast<int64_t>(kBytesAtOnce);
    return !has_slack || texts.scripts->may_be_foreign({texts.data + texts.edges[first], static_cast<size_t>(texts.edges[last] - texts.edges[first])});
  };
  // Where Latin is read, nothing makes up for a foreign letter, so one count can clear many texts.
  constexpr size_t kTogether = 16;
  for (size_t first = 0, last; first < texts.size(); first = last) {
    last = std::min(first + kTogether, texts.size());
    const bool are_clear = texts.scripts->reads_latin() && !may_be_foreign(first, last);
    for (size_t at = first; at < last; ++at) {
      texts.foreign[at] = !are_clear && may_be_foreign(at, at + 1) && texts.scripts->is_foreign(decoded(texts[at], codes));
    }
  }
}

std::vector<int64_t> line_edges(std::string_view bytes, char newline) {
  std::vector<int64_t> edges{0};
  size_t at = 0;
#ifdef TOXCLS_X86
  // A search for each newline would be mispredicted each time. This writes one for every 64 bytes, and keeps it if it is real.
  size_t count = 1;
  for (; bytes.size() - at >= 64; at += 64) {
    uint64_t bits = 0;
    for (int part = 0; part < 64; part += 16) {
      const __m128i some = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes.data() + at + part));
      bits |= static_cast<uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_set1_epi8(newline)))) << part;
    }
    if (edges.size() < count + 64) edges.resize(2 * count + 64);
    do edges[count] = static_cast<int64_t>(at) + 1 + lowest_bit(bits | uint64_t{1} << 63), count += bits != 0;
    while (bits &= bits - 1);
  }
  edges.resize(count);
#endif
  for (; (at = bytes.find(newline, at)) != bytes.npos;) edges.push_back(++at);
  return edges;
}

}  // namespace toxcls
