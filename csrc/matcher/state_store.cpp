#include "matcher/state_store.h"

#include <atomic>
#include <random>

namespace toxcls {
namespace {

// From 1 to 2^31 - 1, so that a state is positive. The random start sets another process's states apart too.
uint64_t next_tag() {
  static std::atomic<uint64_t> counter{std::random_device()()};
  return counter++ % INT32_MAX + 1;
}

}  // namespace

StateStore::StateStore(Vocabulary::Table& table) : table_(table), first_state_(next_tag() << 32) {}

void StateStore::forget_positions() {
  whole_states_.clear();
  byte_states_.clear();
}

int64_t StateStore::find_or_add(Position position) {
  if (position.state >= whole_states_.size()) whole_states_.resize(size_t{position.state} + 1);
  int64_t& state = position.between_characters() ? whole_states_[position.state] : byte_states_[position];
  if (state) return state;

  Meaning meaning{table_.configuration(position.state), std::nullopt, position.spoilt_run, position.partial};
  if (position.before_run) meaning.before_run = table_.configuration(position.before_run);
  auto& [stored, stored_state] = *states_.try_emplace(std::move(meaning), 0).first;
  if (!stored_state) {
    if (records_.size() == UINT32_MAX) throw std::length_error("the step scorer has run out of states");
    records_.push_back({&stored, position, table_.restarts()});
    stored_state = static_cast<int64_t>(first_state_ + records_.size() - 1);
  }
  return state = stored_state;
}

void StateStore::locate(Record& record) {
  const Meaning& meaning = *record.meaning;
  record.position.state = table_.state_for(meaning.now);
  if (meaning.before_run) record.position.before_run = table_.state_for(*meaning.before_run);
  record.restarts = table_.restarts();
}

void StateStore::refuse(int64_t state) {
  throw std::out_of_range("state " + std::to_string(state) + " was not made by this step scorer");
}

bool StateStore::Meaning::operator==(const Meaning& other) const {
  return now == other.now && before_run == other.before_run && spoilt_run == other.spoilt_run &&
         partial.key() == other.partial.key();
}

size_t StateStore::Meaning::Hash::operator()(const Meaning& meaning) const {
  const Configuration::Hash hash;
  const size_t run = meaning.before_run ? hash(*meaning.before_run) + meaning.spoilt_run : 0;
  return (hash(meaning.now) * 31 + run) * 31 + meaning.partial.key();
}

}  // namespace toxcls
