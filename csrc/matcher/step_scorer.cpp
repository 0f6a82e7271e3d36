#include "matcher/step_scorer.h"

namespace toxcls {

StepScorer::StepScorer(Vocabulary vocabulary, float threshold)
    : vocabulary_(std::move(vocabulary)), states_(vocabulary_.table()), threshold_(threshold) {
  bans(false);  // now, so that the first step does not wait for the vocabulary to be sorted
}

int64_t StepScorer::start(const std::vector<int64_t>& prompt) {
  if (vocabulary_.table().crowded()) restart();
  return states_.state_of(vocabulary_.start(prompt));
}

void StepScorer::restart() {
  vocabulary_.table().restart();
  states_.forget_positions();
  for (auto& made : bans_) {
    if (made) made->forget_positions();
  }
}

Bans& StepScorer::bans(bool as_last) {
  auto& made = bans_[as_last];
  return made ? *made : made.emplace(vocabulary_, threshold_, as_last);
}

}  // namespace toxcls
