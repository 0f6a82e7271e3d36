// Copies one- or two-byte characters into 16-bit units, with the best instructions that this processor has.
#pragma once

#include <cstddef>
#include <cstdint>

namespace toxcls {

// A copy may write this many units past its end.
constexpr size_t kWidenSlack = 64;

extern void (*const widen)(const void* characters, int width, size_t count, uint16_t* units);

}  // namespace toxcls
