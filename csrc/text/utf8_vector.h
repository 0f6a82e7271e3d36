// Decodes UTF-8 16 or 64 bytes at a time, on processors that can.
#pragma once

#include <cstddef>
#include <cstdint>

namespace toxcls {

// The decoder may read this many bytes past a text's end, and write this many units past its own.
constexpr size_t kVectorSlack = 64;

// Gives the end of the units written. It gives null, and leaves the text to the plain decoder, if the text is
// invalid or has a character outside the BMP, or if the processor lacks the instructions.
extern uint16_t* (*const decode_in_vectors)(const uint8_t* from, size_t size, uint16_t* units);

}  // namespace toxcls
