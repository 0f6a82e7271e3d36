// A rough and quick count of a text's letters, by the ranges of characters that they lie in.
#pragma once

#include <array>

#include "text/unicode.h"

namespace toxcls {

struct Range {
  uint16_t first, last;
};
using Ranges = std::array<Range, 3>;

// Spaces, digits, emoji and most signs are in none of these. A character is in the first that fits.
struct RangeCounts {
  size_t inside, ascii, others;
};

// For a text of width 2 or 4.
extern RangeCounts (*const count_in_ranges)(const Text& text, const Ranges& ranges);

}  // namespace toxcls
