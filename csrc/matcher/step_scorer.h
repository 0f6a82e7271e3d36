// Scores next tokens, one hypothesis at a time. Not safe to share between threads.
//
// A crowded table is restarted as a call begins, when no position is in use. Within a call it may grow freely.
#pragma once

#include "matcher/bans.h"
#include "matcher/state_store.h"

namespace toxcls {

// A state or a token id that is not this scorer's throws std::out_of_range.
class StepScorer {
 public:
  static constexpr size_t kMostTableBytes = 256 << 20;

  StepScorer(Vocabulary vocabulary, float threshold);
  StepScorer(const StepScorer&) = delete;  // its parts refer to each other

  size_t vocabulary_size() const { return vocabulary_.size(); }
  size_t mask_size() const { return vocabulary_.mask_size(); }
  size_t restarts() const { return vocabulary_.table().restarts(); }

  int64_t start(const std::vector<int64_t>& prompt);

  void score(int64_t state, const int64_t* candidates, size_t count, float* scores) {
    vocabulary_.score(resume(state), candidates, count, scores);
  }

  int64_t advance(int64_t state, int64_t token) {
    Position position = resume(state);
    Hits ignored;
    vocabulary_.advance(position, vocabulary_.checked_token(token), ignored);
    return states_.state_of(position);
  }

  std::shared_ptr<const Bans::Mask> banned(int64_t state, bool as_last) { return bans(as_last).mask(resume(state)); }

  bool makes_final(int64_t state, int64_t token) {
    const float weight = vocabulary_.made_final(resume(state), token);
    return weight > 0 && weight >= threshold_;
  }

 private:
  Position resume(int64_t state) {
    if (vocabulary_.table().crowded()) restart();
    return states_.position_of(state);
  }

  void restart();
  Bans& bans(bool as_last);

  Vocabulary vocabulary_;
  StateStore states_;
  float threshold_;
  std::optional<Bans> bans_[2];  // by `as_last`
};

}  // namespace toxcls
