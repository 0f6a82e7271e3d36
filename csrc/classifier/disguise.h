// Takes the disguises off a word before a classifier reads it. docs/matching.md states the rules.
//
// A list can try every reading of a text, but a classifier gets only one. So from the first character that may be a
// disguise, the word is held back. When it ends, the vocabulary says whether it reads better with the signs or without.
#pragma once

#include "classifier/word_cutter.h"

namespace toxcls {

class Disguise {
 public:
  // Whether the character, which follows `word`, may begin one.
  static bool may_begin(char32_t code, const WordCutter& word) {
    return opens_colour(code) || code == '|' || (code > 0xFF && shown_letter(code)) ||
           (word.ends_east_asian() && kind_of(code) < Kind::Unspaced && is_filler(*Folded(code).begin()));
  }

  bool is_empty() const { return !size_; }
  // How many characters it holds, with the invisible ones.
  uint32_t lag() const { return lag_; }

  // False if the character is no part of it, or there is no room.
  bool hold(char32_t code, const WordCutter& word);

  // Gives `read` each visible character that it held, as a plain letter or kWordJoiner if it was a disguise.
  // `next` is the character that follows them.
  template <class Read>
  void release(char32_t next, const WordCutter& word, const PieceTable& table, Read read) {
    show_letters(word);
    drop_signs(next, word, table);
    for (size_t at = 0; at < size_; lag_ -= held_[at++].width) read(held_[at].code);
    size_ = 0;
  }

 private:
  struct Held {
    uint32_t code : 21;
    uint32_t is_parted : 1;  // from the next by an invisible character
    uint32_t width : 10;     // with the invisible characters after it
  };
  static constexpr size_t kMostHeld = 24, kWidest = 1023;

  bool is_lone_half_flag(size_t at) const;
  void show_letters(const WordCutter& word);
  void drop_signs(char32_t next, const WordCutter& word, const PieceTable& table);
  size_t colour_size(size_t at) const;

  bool has_more_codes_ = false;  // than there was room for, and the earlier ones were dropped
  uint32_t size_ = 0, lag_ = 0;
  Held held_[kMostHeld] = {};
};

}  // namespace toxcls
