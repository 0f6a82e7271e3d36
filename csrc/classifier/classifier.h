// The compiled classifier: a text's score is that of its worst sentence. It never changes, so threads share it.
#pragma once

#include <array>
#include <memory>

#include "classifier/network.h"
#include "classifier/word.h"

namespace toxcls {

struct Progress {
  int32_t logit = kNoLogit;        // of the worst sentence that has ended
  uint64_t words = 0, before = 0;  // in all, and before the open sentence
};

struct Cursor : NetworkState {
  Progress progress;
};

class Classifier {
 public:
  // What a sentence's logits lose after 1, 2, 4, 8 … words, or every long text would be flagged by some stray one.
  using Discounts = std::array<int32_t, 16>;

  // A sentence's score is the highest of the outputs whose bits are set in `counted`. Two outputs may have other
  // jobs, and are 0 where there is none: `foreign` says that the language is not one of its own, and `doubt` that the
  // sentence may yet turn out toxic.
  Classifier(std::shared_ptr<const PieceTable> table, Network network, const Discounts& discounts, uint32_t counted,
             size_t foreign, size_t doubt);

  Cursor start() const { return {network.start(), {}}; }
  void read(Cursor& cursor, const Piece* pieces, size_t count) const;
  void end_sentence(Cursor& cursor) const;
  // The text's logit if it ended after these pieces.
  int32_t try_out(const Cursor& cursor, const Piece* pieces, size_t count) const;

  // A sentence's logit, when so many words came `before` it.
  int32_t verdict(const Evidence& evidence, uint64_t before) const { return verdict(evidence, before, counted_); }
  int32_t doubt(const Cursor& cursor) const { return doubt_ ? cursor.sums[kGates + doubt_] : kNoLogit; }
  // The words of the open sentence: positive if it is foreign, and else negative.
  int64_t foreign_words(const Cursor& cursor) const;

  // Writes the text's score, 1 if it is mostly in other languages, and then so many `outputs`.
  void score(const Text& text, size_t outputs, float* chances) const;

  const std::shared_ptr<const PieceTable> table;
  const Network network;

 private:
  struct Reading;
  int32_t verdict(const Evidence& evidence, uint64_t before, uint32_t outputs) const;
  template <class AtEnd>
  void read(Cursor& cursor, const Piece* pieces, size_t count, AtEnd at_end) const;

  Discounts discounts_;
  uint32_t counted_;
  size_t foreign_, doubt_;
};

// For training, which must see a text as the classifier will.
std::vector<std::u32string> words_of(const Text& text, const PieceTable& table);
std::vector<Piece> pieces_of(const Text& text, const PieceTable& table);

}  // namespace toxcls
