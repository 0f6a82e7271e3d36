// What a vocabulary says about words: how the model spells one, and whether it is an everyday one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/unicode.h"
#include "text/utf8_scalar.h"

namespace toxcls {

using Letters = std::u32string_view;  // folded, and without accents

inline bool starts_with(Letters text, Letters start) { return text.substr(0, start.size()) == start; }

// The end of a string, held in place, as one is copied for every candidate.
template <class Character>
class Tail {
 public:
  static constexpr size_t kMost = 48, kDropped = 16;

  void operator+=(Character added) {
    if (size_ == kMost) std::copy(data_ + kDropped, data_ + kMost, data_), size_ -= kDropped;
    data_[size_++] = added;
  }
  void clear() { size_ = 0; }
  std::basic_string_view<Character> operator*() const { return {data_, size_}; }

 private:
  Character data_[kMost] = {};
  size_t size_ = 0;
};

// The last words of a text that grows by bytes. In a script without spaces, each letter is a word.
struct Ending {
  void add(char byte);
  void add(Glyph glyph);
  Ending after(std::string_view bytes) const;

  bool is_open() const { return is_word(last); }
  Letters word() const { return last_word(*tail); }
  Letters before() const;
  bool is_particle() const;  // no text can do without "a", "I" and "'m", whatever they may begin
  static Letters last_word(Letters text) {
    return text.substr(text.rend() - std::find_if(text.rbegin(), text.rend(), [](char32_t code) { return code < '0'; }));
  }

  Tail<char32_t> tail;  // between two words stands a space, an apostrophe, or a hyphen for any other signs
  Tail<char> written;   // the last word's own bytes
  size_t words = 0;
  Kind last = Kind::Space;
  char32_t gap = ' ';
  bool is_quoted = false, has_stop = false;  // by the signs since the last word
  bool has_invisible = false;                // among the bytes that `after` added
  PartialCharacter partial;
};

struct KnownWord {
  explicit KnownWord(const Ending& text) : letters(text.word()), before(text.before()), written(*text.written) {}
  bool operator<(const KnownWord& other) const;

  std::u32string letters, before;
  std::string written;
};

// The words of a text, to be looked up by their beginnings.
class KnownWords {
 public:
  KnownWords() = default;
  explicit KnownWords(std::string_view text);

  // The first few that begin so. The word itself comes first.
  std::vector<const KnownWord*> begun_by(Letters beginning) const;
  bool has(Letters word) const;

 private:
  std::vector<KnownWord>::const_iterator first_from(Letters word) const;
  std::vector<KnownWord> sorted_;
};

class Speller {
 public:
  Speller(std::vector<std::string> texts, std::string_view rude_words);

  // A model may have more tokens than its tokenizer. They write nothing.
  std::string_view text(int64_t token) const {
    return static_cast<size_t>(token) < texts_.size() ? texts_[token] : std::string_view();
  }
  // The model has one token for its last word, which needs no dictionary.
  bool is_common(const Ending& text) const;
  // With tokens that are little more than letters, a long word cannot be written without its beginnings.
  bool spells_by_letters() const { return texts_.size() < 1000; }
  // The tokens in which the model would write `word`, from `token` on, which has left the text at `now`.
  // There are none if it would not use that token.
  std::vector<int64_t> way_to(const KnownWord& word, int64_t token, const Ending& now) const;

  const KnownWords rude;

 private:
  static constexpr int64_t kNone = INT64_MAX;

  size_t slot_of(std::string_view text, uint32_t& check) const;
  int64_t id_of(std::string_view text) const;
  std::vector<int64_t> split(std::string_view bytes) const;

  std::vector<std::string> texts_;
  // Open addressing, so that a look-up costs one miss of the cache. A slot has half of a hash, and the id plus one.
  std::vector<std::pair<uint32_t, uint32_t>> slots_;
};

}  // namespace toxcls
