#include "matcher/vocabulary.h"

namespace toxcls {
namespace {

constexpr size_t kMostTokens = 1 << 24, kMostBytes = 256 << 20;

enum class Utf8 { Incomplete, Complete, Invalid };

bool is_continuation(uint8_t byte) { return (byte & 0xC0) == 0x80; }

// Takes one byte of UTF-8. Unless the character is incomplete, the position is left with none begun.
Utf8 decode(Position& at, uint8_t byte, char32_t& code) {
  if (!at.missing) {
    code = byte;
    if (byte < 0x80) return Utf8::Complete;
    if (byte < 0xC2 || byte > 0xF4) return Utf8::Invalid;
    at.length = at.missing = byte < 0xE0 ? 1 : byte < 0xF0 ? 2 : 3;
    at.partial = byte & (0x3F >> at.length);
    return Utf8::Incomplete;
  }
  code = at.partial << 6 | (byte & 0x3F);
  if (is_continuation(byte) && --at.missing) {
    at.partial = code & 0x7FFF;
    return Utf8::Incomplete;
  }
  constexpr char32_t kLeast[] = {0, 0x80, 0x800, 0x10000};
  const bool valid = is_continuation(byte) && code >= kLeast[at.length] && code <= 0x10FFFF && code >> 11 != 0x1B;
  at.partial = at.length = at.missing = 0;
  return valid ? Utf8::Complete : Utf8::Invalid;
}

bool decode_whole(std::string_view bytes, std::u32string& codes) {
  codes.clear();
  Position at;
  for (char byte : bytes) {
    char32_t code;
    const Utf8 result = decode(at, static_cast<uint8_t>(byte), code);
    if (result == Utf8::Invalid) return false;
    if (result == Utf8::Complete) codes += code;
  }
  return !at.missing;
}

}  // namespace

Vocabulary::Vocabulary(std::shared_ptr<const Trie> trie, const std::vector<std::string_view>& pieces, size_t size,
                       const std::vector<int64_t>& fallback_ids, const std::vector<int64_t>& end_ids)
    : table_(std::move(trie), size_t{1} << Position::kStateBits, kMostBytes) {
  if (size > kMostTokens) throw std::invalid_argument("a vocabulary may have at most 16,777,216 tokens");
  tokens_.assign(size, {0, 0, Type::Characters});
  for (int64_t id : fallback_ids) {
    if (static_cast<size_t>(id) < size) tokens_[id].type = Type::FallbackByte;
  }
  std::u32string codes;
  for (size_t id = 0; id < std::min(size, pieces.size()); ++id) {
    if (pieces[id].size() > UINT16_MAX) throw std::invalid_argument("a token may have at most 65,535 bytes");
    Token& token = tokens_[id];
    token.start = static_cast<uint32_t>(units_.size());
    if (token.type == Type::Characters && !decode_whole(pieces[id], codes)) token.type = Type::Bytes;
    if (token.type == Type::Characters) {
      for (char32_t code : codes) units_.push_back(table_.class_of(code));
    } else {
      for (char byte : pieces[id]) units_.push_back(static_cast<uint8_t>(byte));
    }
    token.size = static_cast<uint16_t>(units_.size() - token.start);
  }
  for (int64_t id : end_ids) {
    checked_token(id);
    tokens_[id] = {0, 0, Type::End};
  }
}

Position Vocabulary::checked_position(int64_t packed) const {
  const Position position = Position::unpack(packed);
  if (position.pack() != packed || !position.state || std::max(position.state, position.before_run) >= table_.size()) {
    throw std::out_of_range("state " + std::to_string(packed) + " was not made by this step scorer");
  }
  return position;
}

const Vocabulary::Token& Vocabulary::checked_token(int64_t id) const {
  if (static_cast<uint64_t>(id) >= tokens_.size()) {
    throw std::out_of_range("token id " + std::to_string(id) + " is outside the vocabulary of " +
                            std::to_string(tokens_.size()) + "; pass the width of the model's logits as vocab_size");
  }
  return tokens_[id];
}

Position Vocabulary::start(const std::vector<int64_t>& prompt) {
  Position position{Table::kStart};
  Hits ignored;
  for (int64_t id : prompt) advance(position, checked_token(id), ignored);
  for (uint32_t* state : {&position.state, &position.before_run}) {
    if (*state) *state = table_.state_for(table_.configuration(*state).as_prompt());
  }
  return position;
}

void Vocabulary::score(Position position, const int64_t* candidates, size_t count, float* scores) {
  position.state = table_.aged(position.state);
  for (size_t at = 0; at < count; ++at) {
    scores[at] = 0;
    if (candidates[at] == -1) continue;
    Position next = position;
    Hits hits;
    advance(next, checked_token(candidates[at]), hits);
    if (!next.between_characters()) end_bytes(next, hits);
    scores[at] = std::max(hits.recent, table_.hits_at_end(next.state).recent);
  }
}

void Vocabulary::end_bytes(Position& position, Hits& hits) {
  if (position.missing) read_bad_bytes(position, hits);
  position = {position.state};
}

void Vocabulary::advance_by_bytes(Position& position, const Token& token, Hits& hits) {
  if (token.type == Type::End) {
    end_bytes(position, hits);
    hits.add(table_.hits_at_end(position.state));
    position = {Table::kStart};
    return;
  }
  if (token.type == Type::FallbackByte && !position.before_run) position.before_run = position.state;
  for (size_t at = 0; at < token.size; ++at) read_byte(position, static_cast<uint8_t>(units(token)[at]), hits);
}

void Vocabulary::read_byte(Position& position, uint8_t byte, Hits& hits) {
  if (position.missing && !is_continuation(byte)) read_bad_bytes(position, hits);
  if (position.spoilt_run) return;
  char32_t code;
  const Utf8 result = decode(position, byte, code);
  if (result == Utf8::Complete) position.state = table_.move(position.state, table_.class_of(code), hits);
  if (result == Utf8::Invalid) read_bad_bytes(position, hits);
}

void Vocabulary::read_bad_bytes(Position& position, Hits& hits) {
  const uint32_t run = position.before_run;
  position = {table_.move(run ? run : position.state, table_.class_of(kReplacement), hits), run, run != 0};
}

}  // namespace toxcls
