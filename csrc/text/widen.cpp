#include "text/widen.h"

#include <algorithm>

// The sanitizers cannot see into masked loads, so their build takes, and tests, the portable copy.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
#define TOXCLS_AVX512
#include <immintrin.h>
#endif

namespace toxcls {
namespace {

void portable(const void* characters, int width, size_t count, uint16_t* units) {
  if (width == 1) {
    std::copy_n(static_cast<const uint8_t*>(characters), count, units);
  } else {
    std::copy_n(static_cast<const uint16_t*>(characters), count, units);
  }
}

#ifdef TOXCLS_AVX512
// A masked load stops at a line's end without a branch, which its random length would make unpredictable.
__attribute__((target("avx512bw,avx512vl,bmi2"))) void masked(const void* characters, int width, size_t count,
                                                              uint16_t* units) {
  for (size_t at = 0; at < count; at += kWidenSlack) {
    const uint64_t mask = _bzhi_u64(~uint64_t{0}, static_cast<unsigned>(std::min(count - at, kWidenSlack)));
    for (size_t half : {0, 32}) {
      const auto part = static_cast<__mmask32>(mask >> half);
      const char* from = static_cast<const char*>(characters) + (at + half) * width;
      _mm512_storeu_si512(units + at + half, width == 1 ? _mm512_cvtepu8_epi16(_mm256_maskz_loadu_epi8(part, from))
                                                        : _mm512_maskz_loadu_epi16(part, from));
    }
  }
}
#endif

auto best() {
#ifdef TOXCLS_AVX512
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("bmi2")) {
    return masked;
  }
#endif
  return portable;
}

}  // namespace

void (*const widen)(const void*, int, size_t, uint16_t*) = best();

}  // namespace toxcls
