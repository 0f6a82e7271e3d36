// The network's one matrix product, for each instruction set. Each fills sums[First : kSums].
// The memory comes as bytes up to 127, so that two products fit 16 bits, which AVX2 and NEON need.
#pragma once

#include <cstring>

#include "classifier/network.h"
#include "instructions.h"

#ifdef TOXCLS_X86
#include <immintrin.h>
#elif defined(TOXCLS_NEON)
#include <arm_neon.h>
#endif

namespace toxcls {

inline int32_t four_bytes(const uint8_t* bytes) {
  int32_t four;
  std::memcpy(&four, bytes, sizeof four);
  return four;
}

struct PlainProduct {
  template <size_t First>
  static void multiply(const Weights& weights, const uint8_t* __restrict memory, int32_t* __restrict sums) {
    int16_t wide[kUnits];
    std::copy_n(memory, kUnits, wide);
    for (size_t at = First; at < kSums; ++at) {
      int32_t sum = weights.bias[at];
      for (size_t unit = 0; unit < kUnits; ++unit) sum += weights.columns[at][unit] * wide[unit];
      sums[at] = sum;
    }
  }
};

#ifdef TOXCLS_X86
struct Avx512Product {
  template <size_t First>
  TOXCLS_FOR_AVX512 static void multiply(const Weights& weights, const uint8_t* memory, int32_t* sums) {
    constexpr size_t kVectors = (kSums - First) / 16;
    __m512i totals[kVectors];
#pragma GCC unroll 16
    for (size_t at = 0; at < kVectors; ++at) totals[at] = _mm512_load_si512(weights.bias + First + 16 * at);
#pragma GCC unroll 16
    for (size_t group = 0; group < kUnits / 4; ++group) {
      const __m512i four = _mm512_set1_epi32(four_bytes(memory + 4 * group));
#pragma GCC unroll 16
      for (size_t at = 0; at < kVectors; ++at) {
        totals[at] = _mm512_dpbusd_epi32(totals[at], four, _mm512_load_si512(weights.recurrent[group][First + 16 * at]));
      }
    }
#pragma GCC unroll 16
    for (size_t at = 0; at < kVectors; ++at) _mm512_storeu_si512(sums + First + 16 * at, totals[at]);
  }
};

// Widening costs as much as multiplying, so it first adds up `Run` groups of units in 16 bits.
template <size_t Run>
struct Avx2Product {
  static bool cannot_overflow(const int8_t* recurrent) {
    for (size_t at = 0; at < kSums; ++at) {
      int32_t totals[kUnits / 4 / Run][2][2] = {};  // for each run, 16-bit lane and sign
      for (size_t unit = 0; unit < kUnits; ++unit) {
        const int32_t weight = recurrent[unit * kSums + at];
        if ((totals[unit / 4 / Run][unit / 2 % 2][weight < 0] += 127 * std::abs(weight)) > INT16_MAX) return false;
      }
    }
    return true;
  }

  template <size_t First>
  TOXCLS_FOR_AVX2 static void multiply(const Weights& weights, const uint8_t* memory, int32_t* sums) {
    const int32_t* before = weights.bias;
    for (size_t first = 0; first < kUnits / 4; first += Run, before = sums) {
      __m256i fours[Run];
      for (size_t group = 0; group < Run; ++group) fours[group] = _mm256_set1_epi32(four_bytes(memory + 4 * (first + group)));
#pragma GCC unroll 2
      for (size_t at = First; at < kSums; at += 8) {
        __m256i pairs = _mm256_setzero_si256();
        for (size_t group = 0; group < Run; ++group) {
          pairs = _mm256_add_epi16(pairs, _mm256_maddubs_epi16(fours[group], load(weights.recurrent[first + group][at])));
        }
        const __m256i wide = _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
        _mm256_store_si256(reinterpret_cast<__m256i*>(sums + at), _mm256_add_epi32(load(before + at), wide));
      }
    }
  }

  TOXCLS_FOR_AVX2 static __m256i load(const void* from) { return _mm256_load_si256(static_cast<const __m256i*>(from)); }
};
#endif

#ifdef TOXCLS_NEON
struct NeonProduct {
  template <size_t First>
  static void multiply(const Weights& weights, const uint8_t* memory, int32_t* sums) {
    constexpr size_t kVectors = First < kGates ? 16 : kOutputs / 4;
    int32x4_t totals[kVectors];
    for (size_t at = 0; at < kVectors; ++at) totals[at] = vld1q_s32(weights.bias + First + 4 * at);
    for (size_t group = 0; group < kUnits / 4; ++group) {
      const int8x16_t four = vreinterpretq_s8_s32(vdupq_n_s32(four_bytes(memory + 4 * group)));
      for (size_t at = 0; at < kVectors; ++at) {
        const int8x16_t own = vld1q_s8(weights.recurrent[group][First + 4 * at]);
#ifdef __ARM_FEATURE_DOTPROD
        totals[at] = vdotq_s32(totals[at], four, own);
#else
        const int16x8_t pairs = vpaddq_s16(vmull_s8(vget_low_s8(four), vget_low_s8(own)), vmull_high_s8(four, own));
        totals[at] = vpadalq_s16(totals[at], pairs);
#endif
      }
    }
    for (size_t at = 0; at < kVectors; ++at) vst1q_s32(sums + First + 4 * at, totals[at]);
    if constexpr (First < kGates) multiply<First + 4 * kVectors>(weights, memory, sums);
  }
};
#endif

}  // namespace toxcls
