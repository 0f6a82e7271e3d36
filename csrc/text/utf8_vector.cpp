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

__attribute__((target("avx512bw"))) inline __m512i all(char byte) { return _mm512_set1_epi8(byte); }

// The same for 64 bytes at a time, with a bit for each byte where the other has a byte.
__attribute__((target("avx512bw,avx512vbmi2,bmi2,popcnt"))) uint16_t* wide_vectors(const uint8_t* from, size_t size, uint16_t* units) {
  __m512i previous = _mm512_setzero_si512();
  uint64_t wrong = 0;
  for (size_t at = 0; at <= size; at += 64) {
    const uint64_t inside = _bzhi_u64(~uint64_t{0}, static_cast<unsigned>(std::min<size_t>(size - at, 64)));
    const __m512i bytes = _mm512_maskz_loadu_epi8(inside, from + at);
    const __m512i earlier = _mm512_maskz_alignr_epi64(0xFF, bytes, previous, 6);
    const __m512i back1 = _mm512_alignr_epi8(bytes, earlier, 15), back2 = _mm512_alignr_epi8(bytes, earlier, 14);
    previous = bytes;

    const uint64_t trailing = _mm512_cmplt_epi8_mask(bytes, all('\xC0')), third = _mm512_cmpge_epu8_mask(back2, all('\xE0'));
    const uint64_t upper = _mm512_cmpge_epu8_mask(bytes, all('\xA0')), lead = _mm512_movepi8_mask(bytes) & ~trailing;
    wrong |= trailing ^ (_mm512_cmpge_epu8_mask(back1, all('\xC0')) | third);
    wrong |= lead & _mm512_cmpge_epu8_mask(_mm512_sub_epi8(bytes, all('\xC2')), all(0xF0 - 0xC2));
    wrong |= (_mm512_cmpeq_epi8_mask(back1, all('\xE0')) & ~upper) | (_mm512_cmpeq_epi8_mask(back1, all('\xED')) & upper);

    const __m512i carried = _mm512_maskz_mov_epi8(trailing, back1 & all(0x3F));
    const __m512i top = _mm512_maskz_mov_epi8(third, _mm512_slli_epi16(back2, 4) & all('\xF0'));
    const uint64_t ends = inside & ~(lead | _mm512_cmpge_epu8_mask(back1, all('\xE0')));
    const __m512i low = _mm512_maskz_compress_epi8(ends, (bytes & all(0x7F)) | (_mm512_slli_epi16(carried, 6) & all('\xC0')));
    const __m512i high = _mm512_maskz_compress_epi8(ends, (_mm512_srli_epi16(carried, 2) & all(0x0F)) | top);

    const __m512i even = _mm512_unpacklo_epi8(low, high), odd = _mm512_unpackhi_epi8(low, high);
    _mm512_storeu_si512(units, _mm512_permutex2var_epi64(even, _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), odd));
    _mm512_storeu_si512(units + 32, _mm512_permutex2var_epi64(even, _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15), odd));
    units += _mm_popcnt_u64(ends);
  }
  return wrong ? nullptr : units;
}
#endif

auto best() {
#ifdef TOXCLS_AVX2
  __builtin_cpu_init();
#ifndef __SANITIZE_ADDRESS__  // it cannot see into masked loads, so its build tests the narrower kernel
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2")) return wide_vectors;
#endif
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt")) return vectors;
#endif
  return unavailable;
}

}  // namespace

uint16_t* (*const decode_in_vectors)(const uint8_t*, size_t, uint16_t*) = best();

}  // namespace toxcls
