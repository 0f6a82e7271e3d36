#include "matcher/follower.h"

namespace toxcls {

Doubts Follower::read(const Text& chunk, bool is_last) {
  if (const size_t spare = settled() - base_; spare > kLongestContext + recent_.size() / 2) {
    recent_.erase(0, spare - kLongestContext);
    base_ += spare - kLongestContext;
  }
  size_t unseen = open_.size();
  for (size_t at = 0; at < chunk.size; ++at) {
    attempts_.read(chunk[at], size(), 0, open_);
    recent_ += chunk[at];
  }
  if (is_last) attempts_.read(kEndOfText, size(), 0, open_), attempts_.restart();

  if (const size_t frontier = std::min(attempts_.earliest(true), size()); frontier > frontier_) {
    frontier_ = frontier;
    const auto over = std::partition(open_.begin(), open_.end(), [&](const auto& hit) { return hit.start >= frontier; });
    const size_t first = waiting_.size();
    waiting_.insert(waiting_.end(), over, open_.end());
    open_.erase(over, open_.end());
    keep_unallowed(*trie_, waiting_, first, allowed_until_);
    unseen = 0, first_open_ = SIZE_MAX;
  }
  for (; unseen < open_.size(); ++unseen) {
    if (trie_->weight(open_[unseen].entry) > 0) first_open_ = std::min(first_open_, open_[unseen].start);
  }

  const Text text{recent_.data(), recent_.size(), sizeof(char32_t)};
  std::vector<Occurrence> near = waiting_;
  for (Occurrence& hit : near) {
    hit.start -= base_, hit.end -= base_;
    hit.doubtful_end &= !is_last || hit.end < text.size;
  }
  // Only an allowed phrase can hold the frontier before the text that is kept, and then nothing waits.
  if (!is_last && !near.empty()) near.resize(count_answerable(near, text, frontier_ - base_));
  waiting_.erase(waiting_.begin(), waiting_.begin() + near.size());
  asked_ = std::move(near);
  Doubts doubts;
  add_doubts(asked_, 0, text, doubts);
  return doubts;
}

std::vector<Occurrence> Follower::matches(const bool* answers) {
  for (Occurrence& hit : asked_) hit.start += base_, hit.end += base_;
  keep_matches(asked_, answers, taken_until_);
  if (!asked_.empty()) taken_until_ = asked_.back().end;
  return std::exchange(asked_, {});
}

size_t Follower::settled() const {
  return std::min({size(), attempts_.earliest(false), first_open_, waiting_.empty() ? SIZE_MAX : waiting_[0].start});
}

}  // namespace toxcls
