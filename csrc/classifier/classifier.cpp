#include "classifier/classifier.h"

#include "instructions.h"
#include "intrinsics.h"

namespace toxcls {
namespace {

template <class Character, class Sink>
TOXCLS_WHOLE void split(const Character* characters, size_t size, bool keeps_accents, Sink& sink) {
  Word word;
  for (size_t at = 0; at < size; ++at) word.add(characters[at], keeps_accents, sink);
  word.close(sink);
}

template <class Sink>
void split(const Text& text, bool keeps_accents, Sink& sink) {
  if (text.width == 1) return split(static_cast<const uint8_t*>(text.data), text.size, keeps_accents, sink);
  if (text.width == 2) return split(static_cast<const uint16_t*>(text.data), text.size, keeps_accents, sink);
  split(static_cast<const uint32_t*>(text.data), text.size, keeps_accents, sink);
}

// Pieces are found some way ahead of the network, so that their rows have reached the cache when it needs them.
struct Reading : PlacelessSink {
  static constexpr size_t kAhead = 64;

  Reading(const Classifier& classifier, NetworkState& cursor)
      : table(*classifier.table), network(classifier.network), cursor(cursor) {}

  void closed(const Word& word) {
    const size_t end = waiting + word.cut(table, pieces + waiting);
    for (; waiting < end; ++waiting) prefetch(network.row_of(pieces[waiting]), kGates);
    if (waiting >= kAhead) flush();
  }

  void flush() {
    network.read(cursor, pieces, waiting);
    waiting = 0;
  }

  const PieceTable& table;
  const Network& network;
  NetworkState& cursor;
  Piece pieces[kAhead + kLongestWord];
  size_t waiting = 0;
};

}  // namespace

void Classifier::read(const Text& text, NetworkState& cursor) const {
  cursor = network.start();
  Reading reading(*this, cursor);
  split(text, table->keeps_accents, reading);
  reading.flush();
}

std::vector<WordScore> Tracer::read(const Text& chunk, bool is_last) {
  for (size_t at = 0; at < chunk.size; ++at, ++at_) word_.add(chunk[at], classifier_->table->keeps_accents, *this);
  if (is_last) word_.close(*this);
  return std::exchange(found_, {});
}

void Tracer::closed(const Word& written) {
  const Network& network = classifier_->network;
  Piece pieces[kLongestWord];
  int32_t peaks[kOutputs];
  const size_t count = written.cut(*classifier_->table, pieces);
  network.read(cursor_, pieces, count);
  network.try_out(network.start(), pieces, count, peaks);
  score_.logit = classifier_->logit_of(cursor_.sums + kGates), score_.alone = classifier_->logit_of(peaks);
  if (std::max(score_.logit, score_.alone) >= least_) found_.push_back(score_);
  ++score_.place, is_in_word_ = false;
}

std::vector<std::u32string> words_of(const Text& text, bool keeps_accents) {
  struct : PlacelessSink {
    void closed(const Word& word) { words.push_back(word.spelling()); }
    std::vector<std::u32string> words;
  } sink;
  split(text, keeps_accents, sink);
  return std::move(sink.words);
}

std::vector<Piece> pieces_of(const Text& text, const PieceTable& table) {
  std::vector<Piece> pieces;
  PieceCollector collector{{}, table, pieces};
  split(text, table.keeps_accents, collector);
  return pieces;
}

}  // namespace toxcls
