// Finds the toxic sentences of a text, which may arrive in chunks, and the part of each that looked doubtful.
#pragma once

#include <deque>
#include <tuple>
#include <utility>

#include "classifier/classifier.h"

namespace toxcls {

class Tracer {
 public:
  // A line break after which the memory is empty. A stream puts it round a string, which the code before would excuse.
  static constexpr char32_t kFreshStart = 0x1E;

  using Span = std::pair<size_t, size_t>;
  // Its start, its score, and its words from the one at which it last began to look doubtful.
  using Sentence = std::tuple<size_t, float, std::vector<Span>>;

  Tracer(std::shared_ptr<const Classifier> classifier, float threshold)
      : classifier_(std::move(classifier)), cursor_(classifier_->start()), threshold_(threshold) {}

  // The toxic ones that the chunk finished.
  std::vector<Sentence> read(const Text& chunk, bool is_last);
  // No later sentence has a doubtful word before this.
  size_t settled() const { return !held_.empty() ? held_[0].first : !codes_.empty() ? codes_[0].first : place(); }
  size_t sentence_start() const { return is_in_sentence() ? start_ : settled(); }
  float doubt() const { return classifier_->doubt(cursor_) / 1024.0f; }  // the logit after its last whole word
  bool is_foreign() const { return foreign_ + classifier_->foreign_words(cursor_) > 0; }

  // As the sink of its `Word`.
  void appended() { codes_.emplace_back(place(), place() + 1); }
  void grew() { codes_.back().second = place() + 1; }
  void closed(const ClosedWord& word);

 private:
  size_t place() const { return at_ - word_.lag(); }
  bool is_in_sentence() const { return cursor_.progress.words > cursor_.progress.before; }
  // Of the open sentence, in a text that began so many words in.
  float chance(uint64_t first) const { return chance_of(classifier_->verdict(cursor_.evidence, cursor_.progress.before - first)); }
  void end_sentence();

  std::shared_ptr<const Classifier> classifier_;
  Cursor cursor_;
  float threshold_, score_ = 0;  // the text's so far, which no sentence's exceeds
  Word word_;
  size_t at_ = 0, start_ = 0;
  uint64_t since_ = 0;  // words up to the last toxic sentence: the discount is for clean text, and starts again there
  int64_t foreign_ = 0;
  bool is_doubtful_ = false;
  std::deque<Span> codes_;  // where each of the open word's lies
  std::vector<Span> held_;
  std::vector<Sentence> found_;
};

}  // namespace toxcls
