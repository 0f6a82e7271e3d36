// Turns a transformer's activations into bytes, for its int8 mode. Each row has a scale of its own.
#pragma once

#include <cstddef>
#include <cstdint>

namespace toxcls {

// Afterwards values[i] is about (bytes[i] - 128) times the scale that is returned.
// With a `bias`, the values are first replaced by GELU(values * factor + bias), while they are in the cache.
float quantize_row(float* values, size_t size, float factor, const float* bias, uint8_t* bytes);

}  // namespace toxcls
