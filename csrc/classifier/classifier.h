// The compiled classifier on whole texts. It never changes once it is made, so threads share it.
#pragma once

#include <memory>

#include "classifier/network.h"
#include "classifier/word.h"

namespace toxcls {

// A word, and the network's answer at its end.
struct WordScore {
  size_t start, end;
  int32_t logit, alone;  // in its text, and as a text of its own
  uint32_t place;  // among the text's words
};

class Classifier {
 public:
  // A text's score is the highest of the outputs whose bits are set in `counted`.
  Classifier(std::shared_ptr<const PieceTable> table, Network network, uint32_t counted)
      : table(std::move(table)), network(std::move(network)), counted_(counted) {}

  // Leaves the text's peaks in `cursor`.
  void read(const Text& text, NetworkState& cursor) const;

  int32_t logit_of(const int32_t* outputs) const {
    int32_t highest = kNoLogit;
    for (size_t at = 0; counted_ >> at; ++at) highest = std::max(highest, counted_ >> at & 1 ? outputs[at] : kNoLogit);
    return highest;
  }

  const std::shared_ptr<const PieceTable> table;
  const Network network;

 private:
  uint32_t counted_;
};

// Scores each word of a text, which may arrive in chunks.
class Tracer {
 public:
  // It reports the words with either logit at least `least`.
  Tracer(std::shared_ptr<const Classifier> classifier, int32_t least)
      : classifier_(std::move(classifier)), cursor_(classifier_->network.start()), least_(least) {}

  // Those that the chunk finished.
  std::vector<WordScore> read(const Text& chunk, bool is_last);
  // Where the unfinished word starts, or else the text ends.
  size_t finished() const { return is_in_word_ ? score_.start : at_; }

  // As the sink of its `Word`.
  void began() { score_.start = at_, is_in_word_ = true; }
  void grew() { score_.end = at_ + 1; }
  void closed(const Word& written);

 private:
  std::shared_ptr<const Classifier> classifier_;
  NetworkState cursor_;
  int32_t least_;
  Word word_;
  WordScore score_{};
  size_t at_ = 0;
  bool is_in_word_ = false;
  std::vector<WordScore> found_;
};

// For training, which must see a text as the classifier will.
std::vector<std::u32string> words_of(const Text& text, bool keeps_accents);
std::vector<Piece> pieces_of(const Text& text, const PieceTable& table);

}  // namespace toxcls
