#include "matcher/vocabulary.h"

namespace toxcls {
namespace {

constexpr size_t kMostTokens = 1 << 24;

bool decode_whole(std::string_view bytes, std::u32string& codes) {
  codes.clear();
  const auto* at = reinterpret_cast<const uint8_t*>(bytes.data());
  for (const uint8_t* end = at + bytes.size(); at != end;) {
    codes += next_character(at, end);
    if (codes.back() == kInvalid) return false;
  }
  return true;
}

bool ends_unseen(std::string_view bytes) {
  const auto *first = reinterpret_cast<const uint8_t*>(bytes.data()), *end = first + bytes.size(), *at = end - 1;
  while (at != first && is_continuation(*at)) --at;
  const char32_t code = next_character(at, end);
  return code != kInvalid && kind_of(code) >= Kind::Invisible;
}

}  // namespace

Vocabulary::Vocabulary(std::shared_ptr<const Trie> trie, const std::vector<std::string_view>& pieces, size_t size,
                       const std::vector<int64_t>& fallback_ids, const std::vector<int64_t>& end_ids,
                       size_t most_table_bytes)
    : table_(std::move(trie), most_table_bytes) {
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
    token.ends_unseen = pieces[id].empty() || ends_unseen(pieces[id]);
    token.size = static_cast<uint16_t>(units_.size() - token.start);
  }
  for (int64_t id : end_ids) {
    checked_token(id);
    tokens_[id] = {0, 0, Type::End};
  }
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

float Vocabulary::made_final(Position position, int64_t token) {
  Hits hits;
  if (token != -1) advance(position, checked_token(token), hits);
  return hits.any;
}

void Vocabulary::end_bytes(Position& position, Hits& hits) {
  if (position.partial.begun()) read_bad_bytes(position, hits);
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
  if (position.partial.begun() && !is_continuation(byte)) read_bad_bytes(position, hits);
  if (position.spoilt_run) return;
  const char32_t code = position.partial.add(byte);
  if (code == kInvalid) return read_bad_bytes(position, hits);
  if (code != kUnfinished) position.state = table_.move(position.state, table_.class_of(code), hits);
}

void Vocabulary::read_bad_bytes(Position& position, Hits& hits) {
  const uint32_t run = position.before_run;
  position = {table_.move(run ? run : position.state, table_.class_of(kReplacement), hits), run, run != 0};
}

}  // namespace toxcls
