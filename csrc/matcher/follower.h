// The exact search over a text that arrives in chunks. It finds what `Finder` finds in the whole text.
#pragma once

#include <memory>
#include <utility>

#include "matcher/finder.h"

namespace toxcls {

class Follower {
 public:
  explicit Follower(std::shared_ptr<const Trie> trie) : trie_(std::move(trie)), attempts_(*trie_) {}

  // Gives the questions for a segmenter. `matches` must follow, with the answers.
  Doubts read(const Text& chunk, bool is_last);
  // Those that the chunk made certain, with offsets into the whole text.
  std::vector<Occurrence> matches(const bool* answers);
  // No later match starts before this.
  size_t settled() const;

 private:
  size_t size() const { return base_ + recent_.size(); }

  std::shared_ptr<const Trie> trie_;
  Attempts attempts_;
  std::u32string recent_;  // the text from `base_` on, for the segmenter
  size_t base_ = 0, frontier_ = 0, allowed_until_ = 0, taken_until_ = 0, first_open_ = SIZE_MAX;
  // An occurrence is open while a longer one or an allowed phrase may overrule it. Then it waits for its context.
  std::vector<Occurrence> open_, waiting_, asked_;
};

}  // namespace toxcls
