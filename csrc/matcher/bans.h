// For each state, the tokens that would make a match final, as one bit each.
#pragma once

#include "matcher/vocabulary.h"

namespace toxcls {

class Bans {
 public:
  using Mask = std::vector<uint8_t>;  // token i is bit i % 8 of byte i / 8

  // After which tokens the text is taken to end. A decoder that cannot go back needs at least InsideACharacter:
  // after a listed word and half of a character, every way on may be punctuation.
  enum class Ends { Never, InsideACharacter, Always };

  // Matches that weigh less than `threshold` ban nothing.
  Bans(Vocabulary& vocabulary, float threshold, Ends ends);

  std::shared_ptr<const Mask> mask(Position position);
  // Must follow a restart of the table.
  void forget_positions();

 private:
  // The tokens of whole characters, as a trie of their classes in depth-first order.
  struct Node {
    uint16_t char_class, depth;
    uint32_t after_subtree;
    uint32_t first_token;  // in sorted_
  };
  class Draft;

  Draft whole_token_bans(Position position);
  void walk(uint32_t state, uint32_t reference, Draft& draft);
  bool bans(const Hits& hits) const { return hits.any > 0 && hits.any >= threshold_; }

  Vocabulary& vocabulary_;
  float threshold_;
  Ends ends_;
  std::vector<uint32_t> sorted_, irregular_;
  std::vector<Node> nodes_;
  std::unordered_map<Position, std::shared_ptr<const Mask>, Position::Hash> cache_;
  size_t cached_bytes_ = 0;
  // By the context of a configuration. These outlive a restart: reading the whole vocabulary again
  // could crowd the new table at once.
  std::unordered_map<uint32_t, std::shared_ptr<const Mask>> idle_masks_;
};

}  // namespace toxcls
