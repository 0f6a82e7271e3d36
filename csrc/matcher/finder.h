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

// A part of a text that no match reaches into or out of, and what came before it. The text's end is a character.
struct Stretch {
  size_t start = 0, end = 0;
  Kind before = Kind::Space;
  Shape shape;
};

// The entries and allowed phrases that a text has begun. Whole texts and streams both go through this, so they agree.
class Attempts {
 public:
  explicit Attempts(const Trie& trie) : trie_(trie), filter_(trie) {}

  void restart(const Stretch& stretch = {}) {
    attempts_.clear(), held_.clear();
    before_ = stretch.before, shape_ = stretch.shape, word_start_ = end_ = stretch.start;
  }
  // Reads the character at `at` of text `index`, and appends the occurrences that it shows to be over.
  void read(char32_t code, size_t at, size_t index, std::vector<Occurrence>& found);
  bool holds_matches() const { return !held_.empty(); }
  // Where the earliest began; SIZE_MAX if there is none.
  size_t earliest(bool counts_allowed) const;

 private:
  struct Attempt {
    Cursor cursor;
    size_t start;
    bool doubtful;
  };
  struct Held {
    Occurrence occurrence;
    Wait wait;
    bool grows;  // its wildcard takes in the rest of the word
  };

  void hold(const Held& held);
  void release(const Place& place, std::vector<Occurrence>& found);

  const Trie& trie_;
  CursorFilter filter_;
  std::vector<Attempt> attempts_, next_;
  std::vector<Held> held_;
  Kind before_ = Kind::Space;
  Shape shape_;
  size_t word_start_ = 0;
  size_t end_ = 0;  // of the last character that belongs to a word or sign
};

class Finder {
 public:
  explicit Finder(const Trie& trie) : trie_(trie), attempts_(trie) {}

  // Appends the occurrences that no allowed phrase covers: leftmost first, and then longest first.
  void collect(const Text& text, size_t index, const std::vector<Stretch>& stretches, std::vector<Occurrence>& found);

 private:
  const Trie& trie_;
  Attempts attempts_;
};

// Sorts those from `first` on, and drops the allowed phrases and what they cover. `allowed_until` carries over.
void keep_unallowed(const Trie& trie, std::vector<Occurrence>& found, size_t first, size_t& allowed_until);

// The most characters before an occurrence that the segmenter is shown.
constexpr size_t kLongestContext = 32;

// About the occurrences from `first` on, which are all in `text`.
void add_doubts(const std::vector<Occurrence>& found, size_t first, const Text& text, Doubts& doubts);

// How many of `found`, from the first, will raise the same doubts however `text` goes on.
// No occurrence that is yet to come starts before `frontier`.
size_t count_answerable(const std::vector<Occurrence>& found, const Text& text, size_t frontier);

// Keeps the leftmost-longest occurrences among those whose doubts `answers` resolves, in the same order.
// In a stream, earlier matches reach to `taken_until`.
void keep_matches(std::vector<Occurrence>& found, const bool* answers, size_t taken_until = 0);

}  // namespace toxcls
