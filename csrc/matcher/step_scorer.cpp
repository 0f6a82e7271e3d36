#include "matcher/step_scorer.h"

#include <functional>

#include "intrinsics.h"

namespace toxcls {

StepScorer::StepScorer(Vocabulary vocabulary, float threshold)
    : vocabulary_(std::move(vocabulary)), states_(vocabulary_.table()), threshold_(threshold) {
  bans(Bans::Ends::Never);  // now, so that the first step does not wait for the vocabulary to be sorted
}

int64_t StepScorer::start(const std::vector<int64_t>& prompt) {
  if (vocabulary_.table().crowded()) restart();
  return states_.state_of(vocabulary_.start(prompt));
}

void StepScorer::lower(const int64_t* states, size_t count, Bans::Ends ends, float amount, float* scores) {
  merged_mask_.assign((mask_size() + 7) / 8, 0);
  auto* bytes = reinterpret_cast<uint8_t*>(merged_mask_.data());
  for (size_t at = 0; at < count; ++at) {
    const auto mask = banned(states[at], ends);
    std::transform(mask->begin(), mask->end(), bytes, bytes, std::bit_or<uint8_t>());
  }
  for (size_t word = 0; word < merged_mask_.size(); ++word) {
    if (!merged_mask_[word]) continue;
    uint64_t bits = 0;  // put together byte by byte, so that any byte order reads the same
    for (size_t byte = 0; byte < 8; ++byte) bits |= uint64_t{bytes[word * 8 + byte]} << byte * 8;
    for (; bits; bits &= bits - 1) scores[word * 64 + lowest_bit(bits)] -= amount;
  }
}

void StepScorer::restart() {
  vocabulary_.table().restart();
  states_.forget_positions();
  for (auto& made : bans_) {
    if (made) made->forget_positions();
  }
}

Bans& StepScorer::bans(Bans::Ends ends) {
  auto& made = bans_[static_cast<int>(ends)];
  return made ? *made : made.emplace(vocabulary_, threshold_, ends);
}

}  // namespace toxcls
