#include "classifier/classifier.h"

#include <stdexcept>

#include "instructions.h"
#include "intrinsics.h"

namespace toxcls {
namespace {

template <class Character, class Sink>
TOXCLS_WHOLE void split(const Character* characters, size_t size, const PieceTable& table, Sink& sink) {
  Word word;
  for (size_t at = 0; at < size; ++at) word.add(characters[at], table, sink);
  word.close(table, sink);
}

template <class Sink>
void split(const Text& text, const PieceTable& table, Sink& sink) {
  if (text.width == 1) return split(static_cast<const uint8_t*>(text.data), text.size, table, sink);
  if (text.width == 2) return split(static_cast<const uint16_t*>(text.data), text.size, table, sink);
  split(static_cast<const uint32_t*>(text.data), text.size, table, sink);
}

}  // namespace

Classifier::Classifier(std::shared_ptr<const PieceTable> table, Network network, const Discounts& discounts,
                       uint32_t counted, size_t foreign, size_t doubt)
    : table(std::move(table)), network(std::move(network)), discounts_(discounts), counted_(counted), foreign_(foreign), doubt_(doubt) {
  const bool are_small = std::all_of(discounts.begin(), discounts.end(), [](int32_t each) { return each >= 0 && each < 1 << 20; });
  if (!are_small || foreign >= kOutputs || doubt >= kOutputs) throw std::invalid_argument("a setting is out of range");
}

template <class AtEnd>
void Classifier::read(Cursor& cursor, const Piece* pieces, size_t count, AtEnd at_end) const {
  for (size_t first = 0, end = 0; first < count; first = end) {
    if (pieces[first] & kOpensSentence) at_end(), end_sentence(cursor);
    do cursor.progress.words += pieces[end] & kAsked;
    while (++end < count && !(pieces[end] & kOpensSentence));
    network.read(cursor, pieces + first, end - first);
  }
}

void Classifier::read(Cursor& cursor, const Piece* pieces, size_t count) const {
  read(cursor, pieces, count, [] {});
}

void Classifier::end_sentence(Cursor& cursor) const {
  Progress& progress = cursor.progress;
  progress.logit = std::max(progress.logit, verdict(cursor.evidence, progress.before));
  progress.before = progress.words;
  cursor.evidence.forget();
}

int32_t Classifier::try_out(const Cursor& cursor, const Piece* pieces, size_t count) const {
  const auto within_a_sentence = [&](const Cursor& from, size_t first) {
    Evidence evidence;
    network.try_out(from, pieces + first, count - first, evidence);
    return std::max(from.progress.logit, verdict(evidence, from.progress.before));
  };
  size_t last = count;
  while (last && !(pieces[last - 1] & kOpensSentence)) --last;
  if (!last) return within_a_sentence(cursor, 0);
  Cursor own = cursor;
  read(own, pieces, last - 1);
  end_sentence(own);
  return within_a_sentence(own, last - 1);
}

int32_t Classifier::verdict(const Evidence& evidence, uint64_t before, uint32_t outputs) const {
  int32_t highest = kNoLogit, discount = 0;
  for (size_t at = 0; outputs >> at; ++at) {
    if (outputs >> at & 1) highest = std::max(highest, network.verdict(evidence, at));
  }
  for (size_t at = 0; at < discounts_.size() && before >> at; ++at) discount = discounts_[at];
  return highest == kNoLogit ? highest : highest - discount;
}

int64_t Classifier::foreign_words(const Cursor& cursor) const {
  const auto words = static_cast<int64_t>(cursor.progress.words - cursor.progress.before);
  return foreign_ && network.verdict(cursor.evidence, foreign_) >= 0 ? words : -words;
}

// Pieces are found some way ahead of the network, so that their rows have reached the cache when it needs them.
struct Classifier::Reading : PlacelessSink {
  static constexpr size_t kAhead = 64;

  Reading(const Classifier& classifier, size_t outputs) : classifier(classifier), cursor(classifier.start()), outputs(outputs) {
    std::fill_n(logits, kOutputs, kNoLogit);
  }

  void closed(const ClosedWord& word) {
    const size_t end = waiting + word.cut(*classifier.table, pieces + waiting);
    for (; waiting < end; ++waiting) prefetch(classifier.network.row_of(pieces[waiting]), kGates);
    if (waiting >= kAhead) flush();
  }

  void flush() {
    classifier.read(cursor, pieces, waiting, [&] { note_sentence(); });
    waiting = 0;
  }

  void note_sentence() {
    foreign += classifier.foreign_words(cursor);
    for (size_t at = 0; at < outputs; ++at) {
      logits[at] = std::max(logits[at], classifier.verdict(cursor.evidence, cursor.progress.before, 1 << at));
    }
  }

  const Classifier& classifier;
  Cursor cursor;
  size_t outputs, waiting = 0;
  int64_t foreign = 0;
  int32_t logits[kOutputs];
  Piece pieces[kAhead + kLongestWord];
};

void Classifier::score(const Text& text, size_t outputs, float* chances) const {
  Reading reading(*this, outputs);
  split(text, *table, reading);
  reading.flush();
  reading.note_sentence();
  end_sentence(reading.cursor);
  chances[0] = chance_of(reading.cursor.progress.logit), chances[1] = reading.foreign > 0;
  std::transform(reading.logits, reading.logits + outputs, chances + 2, chance_of);
}

std::vector<std::u32string> words_of(const Text& text, const PieceTable& table) {
  struct : PlacelessSink {
    void closed(const ClosedWord& word) { words.emplace_back(word.codes); }
    std::vector<std::u32string> words;
  } sink;
  split(text, table, sink);
  return std::move(sink.words);
}

std::vector<Piece> pieces_of(const Text& text, const PieceTable& table) {
  std::vector<Piece> pieces;
  PieceCollector collector{{}, table, pieces};
  split(text, table, collector);
  return pieces;
}

}  // namespace toxcls
