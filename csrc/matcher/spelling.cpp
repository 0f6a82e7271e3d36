#include "matcher/spelling.h"

#include <algorithm>

#include "text/disguises.h"

namespace toxcls {
namespace {

// Names past the end of Unicode, for units that no single character stands for.
constexpr char32_t kJoiner = 0x110000;
constexpr char32_t kTurkicI = 0x110001;

constexpr char32_t kDotlessI = 0x131, kAcute = 0x301, kDotAbove = 0x307, kDiaeresis = 0x308;
constexpr size_t kMostReorderedMarks = 4;

bool is_greek(char32_t code) { return code >= 0x3B1 && code <= 0x3C9; }

// Canonical order: marks trade places by combining class, but never across one of class 0.
std::u32string in_canonical_order(std::u32string marks) {
  for (size_t next = 1; next < marks.size(); ++next) {
    const uint8_t rank = combining_class(marks[next]);
    for (size_t at = next; rank && at && combining_class(marks[at - 1]) > rank; --at) {
      std::swap(marks[at - 1], marks[at]);
    }
  }
  return marks;
}

// Text is folded a character at a time, so its marks may come in any equivalent order.
void add_orders(char32_t base, const std::u32string& marks, std::vector<std::u32string>& spellings) {
  const std::u32string canonical = in_canonical_order(marks);
  if (marks.size() > kMostReorderedMarks) {
    spellings.push_back(base + canonical);
    return;
  }
  std::u32string order = marks;
  std::sort(order.begin(), order.end());
  do {
    if (in_canonical_order(order) == canonical) spellings.push_back(base + order);
  } while (std::next_permutation(order.begin(), order.end()));
}

void name_letter_i(std::u32string& name, bool turkic) {
  const size_t dot = name.find(kDotAbove);
  const bool dotless = name[0] == U'I' && dot == name.npos;
  if (dot != name.npos) name.erase(dot, 1);
  name[0] = U'i';
  if (turkic && name.size() == 1) name[0] = dotless ? kDotlessI : kTurkicI;  // î is Î in Turkish too
}

}  // namespace

std::vector<Unit> units_of(const std::u32string& entry, bool turkic) {
  std::vector<Unit> units;
  Kind before = Kind::Space;
  for (char32_t code : entry) {
    for (const Glyph& glyph : Folded(code)) {
      if (is_skipped(before, glyph.kind)) continue;
      before = kind_after(before, glyph.kind);
      if (glyph.kind == Kind::Mark && !units.empty()) {
        units.back().name += glyph.code;
      } else {
        units.push_back({{glyph.code}, glyph.kind});
      }
    }
  }
  if (!units.empty() && units.back().name == U" ") units.pop_back();

  for (size_t at = 0; at < units.size(); ++at) {
    std::u32string& name = units[at].name;
    name = in_canonical_order(name);
    if (name[0] == U'i' || name[0] == U'I') name_letter_i(name, turkic);
    if (name == std::u32string{U'е', kDiaeresis}) name.pop_back();
    const bool joins = at > 0 && at + 1 < units.size() && is_word(units[at - 1].kind) && is_word(units[at + 1].kind);
    if (joins && (name == U" " || name == U"-")) name = {kJoiner};
  }
  return units;
}

bool is_joiner(const Unit& unit) { return unit.name[0] == kJoiner; }

std::vector<std::u32string> spellings_of(const Unit& unit) {
  const char32_t base = unit.name[0];
  std::u32string marks = unit.name.substr(1);
  if (base == kJoiner) return {U" ", U"-"};
  if (base == kTurkicI) return {U"i", {U'i', kDotAbove}, {U'I', kDotAbove}, {U'I', kDotAbove, kDotAbove}};

  std::vector<std::u32string> spellings;
  add_orders(base, marks, spellings);
  if (base == U'i' || base == kDotlessI) add_orders(U'I', marks, spellings);
  if (base == U'i') {
    add_orders(U'i', kDotAbove + marks, spellings);
    add_orders(U'I', kDotAbove + marks, spellings);
  }
  if (unit.name == U"е") spellings.push_back({base, kDiaeresis});  // the dots of ё are optional
  for (char32_t tone = kFirstSkinTone; unit.kind == Kind::Emoji && tone <= kLastSkinTone; ++tone) {
    spellings.push_back(unit.name + tone);
  }
  // Greek capitals are written without the stress mark.
  if (const size_t stress = marks.find(kAcute); is_greek(base) && stress != marks.npos) {
    add_orders(base, marks.erase(stress, 1), spellings);
  }
  return spellings;
}

}  // namespace toxcls
