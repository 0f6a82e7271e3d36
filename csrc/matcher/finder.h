// The exact search, for the few texts with a hit: which entries, at which offsets.
#pragma once

#include "matcher/trie.h"

namespace toxcls {

struct Occurrence {
  size_t text, start, end;
  uint32_t entry;
  bool disguised, doubtful_start, doubtful_end;
};

// The questions for a segmenter: is there a word boundary at each of `positions` in `context`?
struct Doubts {
  std::u16string context;  // excerpts around the doubtful occurrences, a line each
  std::vector<int64_t> positions;
};

class Finder {
 public:
  explicit Finder(const Trie& trie) : trie_(trie), filter_(trie) {}

  // Appends the occurrences that no allowed phrase covers: leftmost first, and then longest first.
  void collect(const Text& text, size_t index, std::vector<Occurrence>& found);

 private:
  struct Attempt {
    Cursor cursor;
    size_t start;
    bool doubtful;
  };

  bool is_inert(char32_t code);

  const Trie& trie_;
  std::vector<int8_t> inert_ = std::vector<int8_t>(1 << 16, -1);  // by character; -1 until known
  CursorFilter filter_;
  std::vector<Attempt> attempts_, next_;
};

Doubts doubts_about(const std::vector<Occurrence>& found, const Text* texts);

// Keeps the leftmost-longest occurrences among those whose doubts `answers` resolves, in the same order.
void keep_matches(std::vector<Occurrence>& found, const bool* answers);

}  // namespace toxcls
