// A tokenizer's vocabulary compiled against a list: moves a hypothesis's state by whole tokens.
#pragma once

#include <string_view>

#include "matcher/automaton.h"
#include "text/utf8_scalar.h"

namespace toxcls {

// Everything that a hypothesis carries, in terms of the table. A restart makes it meaningless.
struct Position {
  uint32_t state = 0;
  // One bad byte makes a tokenizer with byte fallback replace the whole run of byte tokens,
  // so the state before the run is kept. 0 outside a run.
  uint32_t before_run = 0;
  bool spoilt_run = false;
  PartialCharacter partial = {};

  bool between_characters() const { return !before_run && !partial.begun(); }

  bool operator==(const Position& other) const {
    return state == other.state && before_run == other.before_run && spoilt_run == other.spoilt_run &&
           partial.key() == other.partial.key();
  }
  struct Hash {
    size_t operator()(const Position& p) const {
      return p.state + (p.before_run + (p.spoilt_run + size_t{p.partial.key()} * 2) * 1000003) * 1000003;
    }
  };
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
    bool ends_unseen = true;  // it is empty, or its last whole character is invisible
  };

  // Ids from pieces.size() up to `size` are empty text.
  Vocabulary(std::shared_ptr<const Trie> trie, const std::vector<std::string_view>& pieces, size_t size,
             const std::vector<int64_t>& fallback_ids, const std::vector<int64_t>& end_ids, size_t most_table_bytes);

  size_t size() const { return tokens_.size(); }
  size_t mask_size() const { return (size() + 7) / 8; }  // in bytes, at one bit a token
  const Token& token(size_t id) const { return tokens_[id]; }
  const uint16_t* units(const Token& token) const { return units_.data() + token.start; }
  Table& table() { return table_; }
  const Table& table() const { return table_; }

  // Throws std::out_of_range.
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

  // The weight of the matches that this token makes final.
  float made_final(Position position, int64_t token);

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
