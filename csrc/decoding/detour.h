// A text that was denied a word, and must find a sound way round it.
//
// Left to itself, a model respells the word, says something worse, breaks off, or loops.
#pragma once

#include "decoding/speller.h"

namespace toxcls {

class Detour {
 public:
  // Each token that the text takes.
  void advance(const Ending& now, const Ending& next, int64_t token);
  // `word` was to be the text's word with that number.
  void lose(const KnownWord& word, size_t number);
  // Whether `token`, which takes the text from `now` to `next`, is a false way. A given word is one of the prompt's.
  bool is_unsound(const Speller& speller, const Ending& now, const Ending& next, int64_t token, bool is_given) const;

 private:
  bool respells(const Speller& speller, const KnownWord& lost, const Ending& next, int64_t token) const;
  bool loops(size_t opening) const;

  std::vector<KnownWord> lost_;
  size_t place_ = 0;              // the number of the word that stands in for the last of them
  std::vector<size_t> openings_;  // a hash of each word's first token, as a loop must be refused there
  int64_t last_token_ = -1;
  size_t repeats_ = 0;  // of that token
};

}  // namespace toxcls
