#include "matcher/automaton.h"

namespace toxcls {
namespace {

// An item is a cursor's trail and node, or kHeld with a wait and the number of an entry.
constexpr uint64_t kHeld = uint64_t{1} << 63, kAged = uint64_t{1} << 62;

uint64_t item_of(Cursor cursor) { return uint64_t{cursor.trail.bits()} << 32 | cursor.node; }
Cursor cursor_of(uint64_t item) { return {static_cast<uint32_t>(item), Trail(static_cast<uint32_t>(item >> 32))}; }
Wait wait_of(uint64_t held) { return static_cast<Wait>(held >> 32 & 255); }

}  // namespace

Hits Configuration::read(Glyph glyph, const Trie& trie, CursorFilter& filter) {
  Hits hits;
  if (!trie.reads(glyph, before, shape)) return hits;
  Place place = trie.place_before(glyph, before, shape);
  const std::u32string* labels = trie.readings(glyph.code);

  std::vector<uint64_t> next;
  bool covered = false;    // by an allowed phrase that ends here
  bool coverable = false;  // by one that goes on
  const auto finish = [&](uint32_t entry, Wait wait, uint64_t age) {
    if (covered || wait == Wait::Dropped) return;
    if (!coverable && wait == Wait::Over) return hits.add({trie.weight(entry), age ? 0 : trie.weight(entry)});
    const uint64_t held = kHeld | age | static_cast<uint64_t>(wait) << 32 | entry;
    if (std::find(next.begin(), next.end(), held) == next.end()) next.push_back(held);
  };
  const auto follow = [&](Cursor cursor) {
    trie.follow(cursor, place, labels, [&](Cursor moved) {
      if (!filter.is_new(moved)) return;
      next.push_back(item_of(moved));
      coverable |= trie.is_allowed(moved);
    });
  };

  for (uint64_t item : items) {
    if (item & kHeld) {
      finish(static_cast<uint32_t>(item), wait_after(wait_of(item), place), item & kAged);
      continue;
    }
    const Cursor cursor = cursor_of(item);
    trie.endings(cursor, place, [&](uint32_t entry, Wait wait, bool) {
      covered |= trie.is_allowed(cursor);
      if (!at_prompt_end) finish(entry, wait, 0);
    });
    follow(cursor);
  }
  trie.roots(place, follow);
  filter.clear();

  items = std::move(next);
  before = kind_after(before, glyph.kind);
  at_prompt_end = false;
  return hits;
}

Configuration Configuration::aged() const {
  Configuration older = *this;
  for (uint64_t& item : older.items) {
    if ((item & kHeld) && wait_of(item) == Wait::Over) item |= kAged;
  }
  return older;
}

Configuration Configuration::as_prompt() const {
  Configuration prompt{{}, before, shape, false};
  for (uint64_t item : items) {
    if (!(item & kHeld)) prompt.items.push_back(item);
  }
  prompt.at_prompt_end = !prompt.items.empty();
  return prompt;
}

}  // namespace toxcls
