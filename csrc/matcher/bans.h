// For each state, the tokens that would leave no clean way on, as one bit each.
#pragma once

#include "matcher/vocabulary.h"

namespace toxcls {

class Bans {
 public:
  using Mask = std::vector<uint8_t>;  // token i is bit i % 8 of byte i / 8

  // A token is banned if it makes a match final. `as_last` takes the text to end after it, and so does a token that
  // shows nothing whole: a listed word could be followed for ever by invisible characters, or by halves of them.
  // Matches that weigh less than `threshold` ban nothing.
  Bans(Vocabulary& vocabulary, float threshold, bool as_last);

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
  bool as_last_;
  std::vector<uint32_t> sorted_, irregular_;
  std::vector<Node> nodes_;
  std::unordered_map<Position, std::shared_ptr<const Mask>, Position::Hash> cache_;
  size_t cached_bytes_ = 0;
  // By the context of a configuration. These outlive a restart: reading the whole vocabulary again
  // could crowd the new table at once.
  std::unordered_map<uint32_t, std::shared_ptr<const Mask>> idle_masks_;
};

}  // namespace toxcls
