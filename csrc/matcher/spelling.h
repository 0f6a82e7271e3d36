// Splits an entry into units, each with every way in which folded text may spell it.
#pragma once

#include <string>
#include <vector>

#include "text/unicode.h"

namespace toxcls {

// A base character with its marks. Units that match the same texts have the same name.
struct Unit {
  std::u32string name;
  Kind kind;
};

// Empty if the entry has nothing visible. `turkic` makes I the capital of ı and not of i.
std::vector<Unit> units_of(const std::u32string& entry, bool turkic);

// A space or a hyphen between two words.
bool is_joiner(const Unit& unit);

std::vector<std::u32string> spellings_of(const Unit& unit);

}  // namespace toxcls
