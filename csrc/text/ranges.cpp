#include "text/ranges.h"

#include <algorithm>

#include "instructions.h"

// The sanitizers cannot see into masked loads, so their build takes, and tests, the portable count.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
#define TOXCLS_AVX512 __attribute__((target("avx512bw,bmi2,popcnt")))
#include <immintrin.h>
#endif

namespace toxcls {
namespace {

constexpr size_t kAtOnce = 32;
constexpr Range kSigns{0x2000, 0x2BFF}, kSelectors{0xFE00, 0xFE0F};
constexpr uint32_t kFirstEmoji = 0x1F000, kEmojiCount = 0xB00;

bool holds(Range range, uint16_t unit) { return uint16_t(unit - range.first) <= uint16_t(range.last - range.first); }
uint16_t narrowed(uint32_t code) { return code - kFirstEmoji < kEmojiCount ? 0 : std::min<uint32_t>(code, 0xFFFF); }

// Its last loop has a fixed length and no branch, so the compiler makes vector instructions of it.
RangeCounts portable(const Text& text, const Ranges& ranges) {
  RangeCounts counts{};
  for (size_t at = 0; at < text.size; at += kAtOnce) {
    uint16_t units[kAtOnce] = {}, inside = 0, ascii = 0, all = 0;
    const size_t count = std::min(text.size - at, kAtOnce);
    if (text.width == 2) std::copy_n(static_cast<const uint16_t*>(text.data) + at, count, units);
    for (size_t each = 0; text.width == 4 && each < count; ++each) units[each] = narrowed(text[at + each]);
    for (const uint16_t unit : units) {
      const bool is_counted = (unit >= 'A') & !holds(kSigns, unit) & !holds(kSelectors, unit);
      const bool is_inside = holds(ranges[0], unit) | holds(ranges[1], unit) | holds(ranges[2], unit);
      all += is_counted, inside += is_counted & is_inside, ascii += is_counted & !is_inside & (unit < 0x80);
    }
    counts.inside += inside, counts.ascii += ascii, counts.others += all - inside - ascii;
  }
  return counts;
}

#ifdef TOXCLS_AVX512
TOXCLS_AVX512 inline __mmask32 outside(Range range, __m512i units, __mmask32 among) {
  const __m512i offsets = _mm512_sub_epi16(units, _mm512_set1_epi16(range.first));
  return _mm512_mask_cmpgt_epu16_mask(among, offsets, _mm512_set1_epi16(range.last - range.first));
}

TOXCLS_AVX512 inline __m256i narrowed(const uint32_t* from, __mmask16 within) {
  const __m512i codes = _mm512_maskz_loadu_epi32(within, from);
  const __m512i offsets = _mm512_sub_epi32(codes, _mm512_set1_epi32(kFirstEmoji));
  return _mm512_maskz_cvtusepi32_epi16(_mm512_cmpge_epu32_mask(offsets, _mm512_set1_epi32(kEmojiCount)), codes);
}

TOXCLS_AVX512 RangeCounts masked(const Text& text, const Ranges& ranges) {
  size_t all = 0, left = 0, others = 0;
  for (size_t at = 0; at < text.size; at += kAtOnce) {
    const __mmask32 within = _bzhi_u32(~0u, static_cast<unsigned>(std::min(text.size - at, kAtOnce)));
    __m512i units;
    if (text.width == 2) {
      units = _mm512_maskz_loadu_epi16(within, static_cast<const uint16_t*>(text.data) + at);
    } else {
      const uint32_t* from = static_cast<const uint32_t*>(text.data) + at;
      units = _mm512_maskz_inserti64x4(0xFF, _mm512_castsi256_si512(narrowed(from, within)), narrowed(from + 16, within >> 16), 1);
    }
    __mmask32 mask = _mm512_cmpge_epu16_mask(units, _mm512_set1_epi16('A'));
    mask = outside(kSigns, units, outside(kSelectors, units, mask));
    all += _mm_popcnt_u32(mask);
    for (const Range range : ranges) mask = outside(range, units, mask);
    left += _mm_popcnt_u32(mask);
    others += _mm_popcnt_u32(outside({0, 0x7F}, units, mask));
  }
  return {all - left, left - others, others};
}
#endif

// A character's first two bytes, which are in the order of the characters.
std::array<uint8_t, 2> start_of(uint16_t code) {
  return code < 0x800 ? std::array{uint8_t(0xC0 | code >> 6), uint8_t(0x80 | (code & 0x3F))}
                      : std::array{uint8_t(0xE0 | code >> 12), uint8_t(0x80 | (code >> 6 & 0x3F))};
}

template <bool kReadsLatin>
int64_t excess(std::string_view bytes, Range range) {
  const auto mask = [](bool is_set) { return uint8_t(-is_set); };
  const auto first = start_of(range.first), last = start_of(range.last);
  int64_t sum = 0;
  uint8_t any[kBytesAtOnce] = {};  // for Latin, which needs no sum at each turn
  for (size_t at = 0; at < bytes.size(); at += kBytesAtOnce) {
    const auto* from = reinterpret_cast<const uint8_t*>(bytes.data() + at);
    const auto left = static_cast<uint8_t>(std::min(bytes.size() - at, kBytesAtOnce));
    uint8_t foreign = 0, read = 0, place = 0;
    for (size_t each = 0; each < kBytesAtOnce; ++each, ++place) {
      const uint8_t byte = from[each] & mask(kReadsLatin || place < left), next = from[each + 1];
      const uint8_t inside = mask(byte >= uint8_t(first[0] - mask(next < first[1]))) & mask(byte <= uint8_t(last[0] + mask(next > last[1])));
      const uint8_t is_sign = (mask(byte == 0xE2) & mask(next < 0xB0)) | (mask(byte == 0xF0) & mask(next == 0x9F));
      const uint8_t is_other = mask(byte >= (kReadsLatin ? 0xCD : 0xC2)) & ~(inside | is_sign);
      if (kReadsLatin) any[each] |= is_other;
      if (!kReadsLatin) foreign += (is_other & 4) + (uint8_t((byte | 32) - 'a') < 26), read += inside & 2;  // 32 leads at most
    }
    sum += foreign - read;
  }
  for (size_t each = 0; kReadsLatin && each < kBytesAtOnce; ++each) sum |= any[each];
  return sum;
}

int64_t plain_excess(std::string_view bytes, Range range, bool reads_latin) {
  return reads_latin ? excess<true>(bytes, range) : excess<false>(bytes, range);
}

auto best() {
#ifdef TOXCLS_AVX512
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("bmi2")) return masked;
#endif
  return portable;
}

}  // namespace

RangeCounts (*const count_in_ranges)(const Text&, const Ranges&) = best();
int64_t (*const excess_in_bytes)(std::string_view, Range, bool) = widest<plain_excess, int64_t, std::string_view, Range, bool>();

}  // namespace toxcls
