#include "classifier/tracer.h"

#include <algorithm>

namespace toxcls {

std::vector<Tracer::Sentence> Tracer::read(const Text& chunk, bool is_last) {
  for (size_t at = 0; at < chunk.size; ++at, ++at_) {
    const bool is_fresh = chunk[at] == kFreshStart;
    word_.add(is_fresh ? U'\n' : chunk[at], *classifier_->table, *this);
    if (word_.has_ended_sentence()) end_sentence();
    if (is_fresh && !is_in_sentence()) static_cast<NetworkState&>(cursor_) = classifier_->network.start();
    if (word_.is_empty() && !is_doubtful_) held_.clear();  // only at a space, as fr*k is read in three words
  }
  if (is_last) word_.close(*classifier_->table, *this), end_sentence();
  return std::exchange(found_, {});
}

void Tracer::closed(const ClosedWord& word) {
  constexpr float kNear = 0.5;  // of the threshold
  constexpr float kOpeningWords = 8, kLeastDoubt = -0.35f;
  if (word.opens_sentence) end_sentence();
  if (held_.empty() || !is_skin_tone(word.codes[0])) held_.push_back(codes_[0]);  // a tone is its emoji's
  held_.back().second = codes_[word.codes.size() - 1].second;
  codes_.erase(codes_.begin(), codes_.begin() + word.codes.size());
  if (!is_in_sentence()) start_ = held_[0].first;

  Piece pieces[kLongestWord];
  classifier_->read(cursor_, pieces, word.cut(*classifier_->table, pieces));
  const bool may_be_spelt_out = word.codes.size() == 1 && !word.is_unspaced && kind_of(word.codes[0]) == Kind::Letter;
  // Less doubt holds a sentence's first words: that costs little, and lets an abusive one be withheld whole.
  const auto later_words = static_cast<float>(held_.size() - 1);
  const float least_doubt = kLeastDoubt + (held_[0].first == start_ ? std::min(later_words / kOpeningWords - 1, 0.0f) : 0);
  is_doubtful_ = may_be_spelt_out || doubt() >= least_doubt || chance(since_) >= kNear * threshold_;
  if (word.is_unspaced && !is_doubtful_) held_.clear();
}

void Tracer::end_sentence() {
  if (!is_in_sentence()) return;
  if (chance(since_) >= threshold_) {
    score_ = std::max(score_, chance(0));
    found_.emplace_back(start_, std::min(chance(since_), score_), held_);
    since_ = cursor_.progress.words;
  }
  foreign_ += classifier_->foreign_words(cursor_);
  classifier_->end_sentence(cursor_);
  held_.clear();
}

}  // namespace toxcls
