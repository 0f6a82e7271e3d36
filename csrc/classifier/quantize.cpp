#include "classifier/quantize.h"

#include <algorithm>
#include <cstring>

#include "instructions.h"

namespace toxcls {
namespace {

// Compilers vectorise comparisons of integers, but not of floats, which might be NaN.
inline int32_t magnitude_bits(float value) {
  int32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits & 0x7FFFFFFF;
}

inline float from_bits(int32_t bits) {
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// Within 0.0004, by a least-squares fit of the normal distribution from 0 to 4.
inline float gelu(float value) {
  const float size = from_bits(magnitude_bits(value)), x = from_bits(std::min(magnitude_bits(value), magnitude_bits(4)));
  const float square = x * x;
  float sum = 2.39314355e-08f;
  for (float term : {-1.66087425e-06f, 4.92702409e-05f, -0.000827655525f, 0.00884414767f, -0.0647488156f, 0.398031788f}) {
    sum = sum * square + term;
  }
  return 0.5f * value + size * x * sum;
}

inline float row(float* __restrict values, size_t size, float factor, const float* __restrict bias,
                 uint8_t* __restrict bytes) {
  if (bias) {
    for (size_t at = 0; at < size; ++at) values[at] = gelu(values[at] * factor + bias[at]);
  }
  int32_t largest = magnitude_bits(1e-20f);
  for (size_t at = 0; at < size; ++at) largest = std::max(largest, magnitude_bits(values[at]));
  // Adding 2^23 leaves the rounded number in a float's lowest bits. A NaN or an infinity spoils the scale, and so shows.
  const float scale = from_bits(largest) / 127, inverse = 1 / scale;
  for (size_t at = 0; at < size; ++at) {
    bytes[at] = static_cast<uint8_t>(magnitude_bits(values[at] * inverse + (8388608.0f + 128)));
  }
  return scale;
}

#ifdef TOXCLS_X86
template <class... Arguments>
TOXCLS_FOR_AVX512 TOXCLS_WHOLE float row_avx512(Arguments... arguments) {
  return row(arguments...);
}

template <class... Arguments>
TOXCLS_FOR_AVX2 TOXCLS_WHOLE float row_avx2(Arguments... arguments) {
  return row(arguments...);
}
#endif

decltype(&row) chosen() {
#ifdef TOXCLS_X86
  const std::string best = instruction_sets().front();
  if (best == "avx512") return row_avx512;
  if (best == "avx2") return row_avx2;
#endif
  return row;
}

}  // namespace

float quantize_row(float* values, size_t size, float factor, const float* bias, uint8_t* bytes) {
  static const auto kernel = chosen();
  return kernel(values, size, factor, bias, bytes);
}

}  // namespace toxcls
