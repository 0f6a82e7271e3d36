#include "matcher/automaton.h"

namespace toxcls {
namespace {

// An item is a cursor's bits, or kHeld with the number of an entry.
constexpr char32_t kHeld = 1u << 31, kAged = 1u << 30;

}  // namespace

Hits Configuration::read(Glyph glyph, const Trie& trie, CursorFilter& filter) {
  Hits hits;
  if (is_skipped(before, glyph.kind)) return hits;
  const bool may_end = match_end(before, glyph.kind) != Boundary::No;
  const std::u32string* labels = trie.readings(glyph.code);

  std::u32string next;
  bool covered = false;    // by an allowed phrase that ends here
  bool coverable = false;  // by one that goes on
  const auto finish = [&](char32_t held) {
    if (covered) return;
    if (coverable) {
      if (next.back() != held) next += held;
      return;
    }
    const float weight = trie.weight(held & ~(kHeld | kAged));
    hits.add({weight, held & kAged ? 0 : weight});
  };
  const auto follow = [&](Cursor cursor) {
    if (!labels) return;
    trie.follow(cursor, glyph, *labels, [&](Cursor moved) {
      if (!filter.is_new(moved)) return;
      next += moved.bits();
      coverable |= trie.is_allowed(moved);
    });
  };

  for (char32_t item : items) {
    if (item & kHeld) {
      finish(item);
      continue;
    }
    const Cursor cursor(item);
    if (const uint32_t entry = trie.entry_at(cursor); may_end && entry != Trie::kNoEntry) {
      if (trie.is_allowed(cursor)) {
        covered = true;
      } else if (!at_prompt_end) {
        finish(kHeld | entry);
      }
    }
    follow(cursor);
  }
  if (match_start(before, glyph.kind) != Boundary::No) {
    follow(Trie::allowed_root());  // first, so that it covers a match with the same start
    follow(Trie::listed_root());
  }
  filter.clear();

  items = std::move(next);
  before = kind_after(before, glyph.kind);
  at_prompt_end = false;
  return hits;
}

Configuration Configuration::aged() const {
  Configuration older = *this;
  for (char32_t& item : older.items) {
    if (item & kHeld) item |= kAged;
  }
  return older;
}

Configuration Configuration::as_prompt() const {
  Configuration prompt{{}, before, false};
  for (char32_t item : items) {
    if (!(item & kHeld)) prompt.items += item;
  }
  prompt.at_prompt_end = !prompt.items.empty();
  return prompt;
}

}  // namespace toxcls
