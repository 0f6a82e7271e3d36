// Gives each position a number that outlives the table, so that a caller may keep it for ever.
//
// A state is `tag << 32 | number`, where the tag tells one store from another. Only what was handed out is
// stored, and only once: far less than the table, which also holds every candidate and every walk.
#pragma once

#include <optional>

#include "matcher/vocabulary.h"

namespace toxcls {

class StateStore {
 public:
  explicit StateStore(Vocabulary::Table& table);

  // Equal positions give equal states, across restarts too.
  int64_t state_of(Position position) {
    const bool indexed = position.between_characters() && position.state < whole_states_.size();
    return indexed && whole_states_[position.state] ? whole_states_[position.state] : find_or_add(position);
  }

  // Throws std::out_of_range for a state that this store did not give.
  Position position_of(int64_t state) {
    const uint64_t number = static_cast<uint64_t>(state) - first_state_;
    if (number >= records_.size()) refuse(state);
    Record& record = records_[number];
    if (record.restarts != table_.restarts()) locate(record);
    return record.position;
  }

  // Must follow a restart of the table.
  void forget_positions();

 private:
  // A position with configurations in place of the table's states.
  struct Meaning {
    Configuration now;
    std::optional<Configuration> before_run;
    bool spoilt_run;
    PartialCharacter partial;

    bool operator==(const Meaning& other) const;
    struct Hash {
      size_t operator()(const Meaning& meaning) const;
    };
  };
  struct Record {
    const Meaning* meaning;
    Position position;
    size_t restarts;  // of the table, when `position` was found
  };

  int64_t find_or_add(Position position);
  void locate(Record& record);
  [[noreturn]] static void refuse(int64_t state);

  Vocabulary::Table& table_;
  uint64_t first_state_;
  std::vector<Record> records_;
  std::unordered_map<Meaning, int64_t, Meaning::Hash> states_;
  // Short cuts that spare hashing a configuration; 0 where the state is not known yet.
  std::vector<int64_t> whole_states_;  // between characters, by the table's state
  std::unordered_map<Position, int64_t, Position::Hash> byte_states_;
};

}  // namespace toxcls
