// Runs the automaton over a buffer of UTF-8 or of 16-bit characters, as fast as the processor can load.
//
// Each look-up waits for the one before it, so the buffer is cut into lanes that are read side by side. A lane guesses
// its first state from the few units before it. Nearly always the lane before it ends in that state; if not, it is mended.
#pragma once

#include <array>

#include "matcher/automaton.h"
#include "matcher/finder.h"

namespace toxcls {

class Sweeper {
 public:
  struct Hit {
    size_t place;
    float weight;
  };
  static constexpr size_t kLanes = 10, kBurst = 32;  // the second is the units between tests for state 0
  static constexpr size_t kLongLane = 8256, kMiddleLane = 1056, kShortLane = 96;  // none is a power of two, for the cache
  static constexpr size_t kGoodSize = kLanes * kMiddleLane + kBurst;
  static constexpr float kNotUtf8 = 3;  // in place of a weight

  Sweeper(std::shared_ptr<const Trie> trie, size_t most_table_bytes) : table_(std::move(trie), most_table_bytes) { start(); }

  void start() { states_.fill(Table::kStart); }
  // Goes on from where the last call ended. The hits are valid until the next call.
  const std::vector<Hit>& sweep(const uint16_t* units, size_t size);
  // `separator` is the byte that ends each text.
  const std::vector<Hit>& sweep(std::string_view bytes, uint8_t separator);
  // The parts of one text that hold its hits. Valid until the next call.
  const std::vector<Stretch>& stretches(const Text& text);
  size_t restarts() const { return table_.restarts(); }

 private:
  using Table = Automaton<uint16_t>;

  template <class Unit>
  const std::vector<Hit>& sweep_units(const Unit* units, size_t size);
  template <size_t kLane, class Unit>
  void sweep_lanes(const Unit* units, size_t& first, size_t size);
  template <size_t kLane, class Unit>
  size_t sprint(const Unit* units, size_t at, size_t end, uint32_t* failed);
  template <class Unit>
  void walk(const Unit* units, size_t at, size_t end, uint32_t& state);
  uint32_t learn(uint32_t state, uint16_t unit, Hits& hits);
  uint32_t learn(uint32_t state, uint8_t byte, Hits& hits);
  template <class Unit>
  uint32_t* columns() { return column_of_.data() + (sizeof(Unit) == 1 ? 0 : 1 << 8); }
  void make_room();

  Table table_;
  std::vector<uint32_t> column_of_;  // by byte and then by character; 0 where it is not known yet
  size_t stride_ = 0;                // that column_of_ was computed with
  // Each lane's state, and then each lane's guess. They are together because a restart of the table renumbers them.
  std::array<uint32_t, 2 * kLanes> states_;
  uint8_t separator_ = 0;
  std::vector<Hit> hits_;
  std::vector<Stretch> stretches_;
};

}  // namespace toxcls
