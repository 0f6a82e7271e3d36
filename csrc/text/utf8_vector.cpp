#include "text/utf8_vector.h"

#include <algorithm>
#include <array>

#if defined(__x86_64__) && defined(__GNUC__)
#define TOXCLS_AVX2
#include <immintrin.h>
#endif

namespace toxcls {
namespace {

uint16_t* unavailable(const uint8_t*, size_t, uint16_t*) { return nullptr; }

#ifdef TOXCLS_AVX2
// For each set of eight units, the byte shuffle that moves them to the front.
constexpr auto kGathers = [] {
  std::array<std::array<uint8_t, 16>, 256> gathers{};
  for (size_t set = 0; set < gathers.size(); ++set) {
    for (size_t byte = 0, to = 0; byte < 16; ++byte) {
      if (set >> byte / 2 & 1) gathers[set][to++] = static_cast<uint8_t>(byte);
    }
  }
  return gathers;
}();

inline __m128i each(int byte) { return _mm_set1_epi8(static_cast<char>(byte)); }
inline __m128i load(const uint8_t* at) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(at)); }
inline __m128i equal(__m128i bytes, int byte) { return _mm_cmpeq_epi8(bytes, each(byte)); }
inline __m128i at_least(__m128i bytes, int byte) { return _mm_cmpeq_epi8(_mm_max_epu8(bytes, each(byte)), bytes); }

// Every byte is decoded as if it ended a character, and those that do are kept. A branch for each accented
// letter would be mispredicted, and cost more than the scan itself.
__attribute__((target("avx2,popcnt"))) uint16_t* vectors(const uint8_t* from, size_t size, uint16_t* units) {
  const __m128i places = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  __m128i previous = _mm_setzero_si128(), wrong = previous;
  for (size_t at = 0; at <= size; at += 16) {  // a zero after the end shows a character that was cut off
    const __m128i inside = _mm_cmpgt_epi8(each(static_cast<int>(std::min<size_t>(size - at, 16))), places);
    const __m128i bytes = load(from + at) & inside;
    const __m128i back1 = _mm_alignr_epi8(bytes, previous, 15), back2 = _mm_alignr_epi8(bytes, previous, 14);
    previous = bytes;

    const __m128i trailing = equal(bytes & each(0xC0), 0x80), third = at_least(back2, 0xE0);
    const __m128i upper = at_least(bytes, 0xA0);
    wrong |= (trailing ^ (at_least(back1, 0xC0) | third)) | at_least(bytes, 0xF0);
    wrong |= equal(bytes & each(0xFE), 0xC0) | (equal(back1, 0xE0) & ~upper);  // overlong
    wrong |= equal(back1, 0xED) & upper;                                       // a surrogate

    const __m128i carried = back1 & trailing & each(0x3F);
    const __m128i low = (bytes & each(0x7F)) | (_mm_slli_epi16(carried, 6) & each(0xC0));
    const __m128i high = (_mm_srli_epi16(carried, 2) & each(0x0F)) | (_mm_slli_epi16(back2, 4) & each(0xF0) & third);
    const unsigned ends = _mm_movemask_epi8(inside & ~(at_least(bytes, 0xC0) | at_least(back1, 0xE0)));

    const __m128i first = _mm_shuffle_epi8(_mm_unpacklo_epi8(low, high), load(kGathers[ends & 0xFF].data()));
    const __m128i second = _mm_shuffle_epi8(_mm_unpackhi_epi8(low, high), load(kGathers[ends >> 8].data()));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(units), first);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(units + __builtin_popcount(ends & 0xFF)), second);
    units += __builtin_popcount(ends);
  }
  return _mm_movemask_epi8(wrong) ? nullptr : units;
}
#endif

auto best() {
#ifdef TOXCLS_AVX2
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt")) return vectors;
#endif
  return unavailable;
}

}  // namespace

uint16_t* (*const decode_in_vectors)(const uint8_t*, size_t, uint16_t*) = best();

}  // namespace toxcls
