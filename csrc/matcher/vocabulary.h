// A tokenizer's vocabulary compiled against a list: moves a hypothesis's state by whole tokens.
#pragma once

#include <string_view>

#include "matcher/automaton.h"

namespace toxcls {

// Everything that a hypothesis carries. It packs into one non-negative 64-bit integer.
struct Position {
  static constexpr int kStateBits = 21;

  uint32_t state = 0;
  // One bad byte makes a tokenizer with byte fallback replace the whole run of byte tokens,
  // so the state before the run is kept. 0 outside a run.
  uint32_t before_run = 0;
  bool spoilt_run = false;
  // A character that has begun and not ended: its bits so far, its continuation bytes, and those missing.
  uint32_t partial = 0, length = 0, missing = 0;

  static Position unpack(int64_t packed) {
    const auto field = [&](int shift, int bits) {
      return static_cast<uint32_t>(static_cast<uint64_t>(packed) >> shift) & ((1u << bits) - 1);
    };
    return {field(0, kStateBits), field(21, kStateBits), field(42, 1) != 0, field(43, 15), field(58, 2), field(60, 2)};
  }
  int64_t pack() const {
    return state | int64_t{before_run} << 21 | int64_t{spoilt_run} << 42 | int64_t{partial} << 43 |
           int64_t{length} << 58 | int64_t{missing} << 60;
  }
  bool between_characters() const { return !before_run && !missing; }
};

class Vocabulary {
 public:
  using Table = Automaton<uint32_t>;

  enum class Type : uint8_t {
    Characters,    // whole characters, held as their classes
    Bytes,         // not UTF-8 by themselves
    FallbackByte,  // <0xNN>
    End,
  };
  struct Token {
    uint32_t start;
    uint16_t size;
    Type type;
  };

  // Ids from pieces.size() up to `size` are empty text.
  Vocabulary(std::shared_ptr<const Trie> trie, const std::vector<std::string_view>& pieces, size_t size,
             const std::vector<int64_t>& fallback_ids, const std::vector<int64_t>& end_ids);

  size_t size() const { return tokens_.size(); }
  const Token& token(size_t id) const { return tokens_[id]; }
  const uint16_t* units(const Token& token) const { return units_.data() + token.start; }
  Table& table() { return table_; }

  // These two throw std::out_of_range.
  Position checked_position(int64_t packed) const;
  const Token& checked_token(int64_t id) const;

  Position start(const std::vector<int64_t>& prompt);

  void advance(Position& position, const Token& token, Hits& hits) {
    if (token.type != Type::Characters) return advance_by_bytes(position, token, hits);
    if (token.size == 0) return;
    if (!position.between_characters()) end_bytes(position, hits);
    uint32_t state = position.state;
    for (const uint16_t *unit = units(token), *end = unit + token.size; unit != end; ++unit) {
      state = table_.move(state, *unit, hits);
    }
    position.state = state;
  }

  // Scores `count` candidates for one hypothesis; a candidate of -1 scores 0.
  void score(Position position, const int64_t* candidates, size_t count, float* scores);

  // No more bytes follow: an unfinished character becomes U+FFFD, as it does when decoded.
  void end_bytes(Position& position, Hits& hits);

 private:
  void advance_by_bytes(Position& position, const Token& token, Hits& hits);
  void read_byte(Position& position, uint8_t byte, Hits& hits);
  void read_bad_bytes(Position& position, Hits& hits);

  Table table_;
  std::vector<Token> tokens_;
  std::vector<uint16_t> units_;
};

}  // namespace toxcls
