// A rough and quick count of a text's letters, by the ranges of characters that they lie in.
#pragma once

#include <array>
#include <string_view>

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

// In UTF-8: 4 for a letter outside the range, 1 for one of ASCII and -2 for one inside. If Latin is read, it is above 0
// for any letter that is neither Latin nor inside, even just past the end.
// It reads up to kBytesAtOnce bytes past the end.
constexpr size_t kBytesAtOnce = 64;
extern int64_t (*const excess_in_bytes)(std::string_view bytes, Range range, bool reads_latin);

}  // namespace toxcls
