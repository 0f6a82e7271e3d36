// The compiled classifier on a decoder's next tokens. A candidate costs its own pieces, however long the text is.
#pragma once

#include <deque>

#include "classifier/classifier.h"
#include "classifier/token_texts.h"

namespace toxcls {

class Hypotheses {
 public:
  static constexpr size_t kMostStates = 1'000'000;

  Hypotheses(std::shared_ptr<const Classifier> classifier, std::shared_ptr<const TokenTexts> tokens, size_t size,
             float threshold);

  int64_t start(const std::vector<int64_t>& prompt);
  int64_t advance(int64_t state, int64_t token);
  void score(int64_t state, const int64_t* candidates, size_t count, float* scores);

 private:
  struct State {
    Evidence evidence;
    int16_t memory[kUnits];  // after its last whole word
    Progress progress;
    Word word;
    PartialCharacter character;
    bool word_is_toxic;  // of a word that the prompt ends in
  };

  const State& state_of(int64_t number) const;
  int64_t stored(const Cursor& cursor, State& state);
  Cursor cursor_at(const State& state) const;
  const TokenTexts::Token& checked(int64_t token) const;
  Word close_word(const State& state, Cursor& cursor);

  std::shared_ptr<const Classifier> classifier_;
  std::shared_ptr<const TokenTexts> tokens_;
  size_t size_;
  float threshold_;
  int64_t first_, oldest_;  // numbers of states
  std::deque<State> states_;
  std::vector<Piece> pieces_;
  std::vector<size_t> ends_;
};

}  // namespace toxcls
