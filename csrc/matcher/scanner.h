// The bulk scan: runs the automaton over many texts at once, to say which of them have a hit.
#pragma once

#include <array>

#include "matcher/automaton.h"
#include "matcher/finder.h"
#include "text/widen.h"

namespace toxcls {

class Scanner {
 public:
  // In place of a weight: the text has a character that only the Finder can read.
  static constexpr float kUnread = 2;
  static constexpr size_t kMostTableBytes = 64 << 20;

  Scanner(std::shared_ptr<const Trie> trie, size_t most_table_bytes);

  // Sets weights[i] to the weight of the heaviest hit in texts[i], or 0.
  void scan(const Text* texts, size_t count, float* weights);

  // The parts of one text that hold its hits. Valid until the next call.
  const std::vector<Stretch>& stretches(const Text& text);

  size_t restarts() const { return table_.restarts(); }

 private:
  // Each table look-up waits for the one before it, so several texts are read side by side, in lanes.
  static constexpr size_t kLanes = 8;
  static constexpr size_t kLaneSize = 544, kLaneStride = kLaneSize + kWidenSlack;
  static constexpr size_t kBurst = 16;  // characters between tests for state 0

  using Table = Automaton<uint16_t>;
  using States = std::array<uint32_t, kLanes>;

  struct Piece {
    size_t end, text;
  };
  struct Lane {
    bool busy = false;
    size_t text = 0, copied = 0;
    size_t piece_count = 0;
    std::array<Piece, kLaneSize> pieces;  // which text each part of the lane's units came from
  };

  size_t fill(size_t lane);
  void copy(size_t text, size_t from, size_t count, uint16_t* units);
  size_t sprint(size_t at, size_t end, States& states, States& failed) const;
  uint32_t walk(size_t lane, size_t at, uint32_t state);
  void restart(States& states);
  void forget_columns();

  std::shared_ptr<const Trie> trie_;
  Table table_;
  std::vector<uint32_t> column_of_;  // by UTF-16 unit; 0 where it is not known yet
  size_t stride_ = 0;                // that column_of_ was computed with

  std::vector<Stretch> stretches_;
  std::array<Lane, kLanes> lanes_;
  uint16_t units_[kLanes][kLaneStride];
  const Text* texts_ = nullptr;
  float* weights_ = nullptr;
  size_t count_ = 0, next_text_ = 0;
};

}  // namespace toxcls
