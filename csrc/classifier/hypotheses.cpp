#include "classifier/hypotheses.h"

#include <atomic>

#include "intrinsics.h"

namespace toxcls {
namespace {

// Each store counts from a place of its own, so that a state from another is refused.
int64_t first_number() {
  static std::atomic<uint32_t> made{0};
  return int64_t{(1 << 22) + made++ % (1 << 21)} << 40;
}

// A prompt is context for the sentence that it leaves open: "you are a" changes what comes next. But once it is toxic
// it is forgotten, or the innocent words after it would be blamed.
struct PromptReading : PlacelessSink {
  void closed(const ClosedWord& word) {
    Piece pieces[kLongestWord];
    classifier.read(cursor, pieces, word.cut(*classifier.table, pieces));
    was_toxic = chance_of(classifier.verdict(cursor.evidence, 0)) >= threshold;
    if (was_toxic) cursor = classifier.start();
  }

  const Classifier& classifier;
  float threshold;
  Cursor cursor;
  bool was_toxic = false;
};

}  // namespace

Hypotheses::Hypotheses(std::shared_ptr<const Classifier> classifier, std::shared_ptr<const TokenTexts> tokens,
                       size_t size, float threshold)
    : classifier_(std::move(classifier)),
      tokens_(std::move(tokens)),
      size_(size),
      threshold_(threshold),
      first_(first_number()),
      oldest_(first_) {
  if (tokens_->table != classifier_->table) throw std::invalid_argument("the tokens are another classifier's");
}

int64_t Hypotheses::start(const std::vector<int64_t>& prompt) {
  State state{};
  PromptReading reading{{}, *classifier_, threshold_, classifier_->start()};
  for (int64_t token : prompt) tokens_->write(checked(token), state.word, state.character, reading);
  if (state.word.has_ended_sentence()) return start({});
  Cursor before_word = reading.cursor;
  Word(state.word).close(*classifier_->table, reading);
  state.word_is_toxic = reading.was_toxic && !state.word.is_empty();
  if (state.word_is_toxic && state.word.is_unspaced()) state.word = {}, before_word = reading.cursor;  // no space will close it
  state.word.is_given = !state.word.is_empty();
  before_word.evidence.forget(), before_word.progress = {};
  return stored(before_word, state);
}

Word Hypotheses::close_word(const State& state, Cursor& cursor) {
  pieces_.clear();
  PieceCollector collector{{}, *classifier_->table, pieces_};
  Word rest = state.word;
  rest.close(*classifier_->table, collector);
  if (state.word.is_given && state.word_is_toxic) {
    cursor = classifier_->start();
  } else {
    classifier_->read(cursor, pieces_.data(), pieces_.size());
  }
  return rest;
}

int64_t Hypotheses::advance(int64_t number, int64_t id) {
  State state = state_of(number);
  const TokenTexts::Token& token = checked(id);
  Cursor cursor = cursor_at(state);
  if (state.word.is_closed_by(token.closing) && !state.character.begun()) state.word = close_word(state, cursor);
  pieces_.clear();
  PieceCollector collector{{}, *classifier_->table, pieces_};
  tokens_->write(token, state.word, state.character, collector);
  classifier_->read(cursor, pieces_.data(), pieces_.size());
  return stored(cursor, state);
}

void Hypotheses::score(int64_t number, const int64_t* candidates, size_t count, float* scores) {
  const State& state = state_of(number);
  for (size_t at = 0; at < count; ++at) {
    if (candidates[at] != -1) prefetch(&checked(candidates[at]), 1);
  }
  // Most candidates begin a new word, and share the reading of the one before it.
  const Cursor inside = cursor_at(state);
  Cursor after = inside;
  const Word closed = close_word(state, after);
  const bool has_room = closed.has_room_for(TokenTexts::Token::kMostPieces);
  const auto begins_anew = [&](int64_t id) { return state.word.is_closed_by((*tokens_)[id].closing) && !state.character.begun(); };

  // All are cut into pieces first, so that the rows arrive from memory side by side.
  pieces_.clear();
  ends_.assign(1, 0);
  PieceCollector collector{{}, *classifier_->table, pieces_};
  for (size_t at = 0; at < count; ++at) {
    const TokenTexts::Token& token = (*tokens_)[candidates[at]];
    if (begins_anew(candidates[at]) && token.is_cut && has_room) {
      for (size_t piece = 0; piece < token.count; ++piece) pieces_.push_back(token.pieces[piece]);
    } else if (candidates[at] != -1) {
      Word word = begins_anew(candidates[at]) ? closed : state.word;
      PartialCharacter character = state.character;
      tokens_->write(token, word, character, collector);
      word.close(*classifier_->table, collector);
    }
    for (size_t piece = ends_.back(); piece < pieces_.size(); ++piece) prefetch(classifier_->network.row_of(pieces_[piece]), kGates);
    ends_.push_back(pieces_.size());
  }
  for (size_t at = 0; at < count; ++at) {
    const Cursor& from = begins_anew(candidates[at]) ? after : inside;
    const int32_t logit = classifier_->try_out(from, pieces_.data() + ends_[at], ends_[at + 1] - ends_[at]);
    scores[at] = candidates[at] == -1 ? 0 : chance_of(logit);
  }
}

const Hypotheses::State& Hypotheses::state_of(int64_t number) const {
  if (number < first_ || number >= oldest_ + static_cast<int64_t>(states_.size())) {
    throw std::out_of_range("states are out of range");
  }
  if (number < oldest_) throw std::out_of_range("a state has expired: this step scorer keeps the last 1,000,000");
  return states_[number - oldest_];
}

int64_t Hypotheses::stored(const Cursor& cursor, State& state) {
  for (size_t at = 0; at < kUnits; ++at) state.memory[at] = static_cast<int16_t>(cursor.memory[at]);
  state.progress = cursor.progress, state.evidence = cursor.evidence;
  if (states_.size() == kMostStates) states_.pop_front(), ++oldest_;
  states_.push_back(state);
  return oldest_ + states_.size() - 1;
}

Cursor Hypotheses::cursor_at(const State& state) const {
  Cursor cursor;
  std::copy_n(state.memory, kUnits, cursor.memory);
  classifier_->network.project(cursor);
  cursor.progress = state.progress, cursor.evidence = state.evidence;
  return cursor;
}

const TokenTexts::Token& Hypotheses::checked(int64_t token) const {
  if (static_cast<uint64_t>(token) >= size_) throw std::out_of_range("a token is out of range");
  return (*tokens_)[token];
}

}  // namespace toxcls
