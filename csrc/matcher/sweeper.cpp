#include "matcher/sweeper.h"

#include "instructions.h"

namespace toxcls {

const std::vector<Sweeper::Hit>& Sweeper::sweep(const uint16_t* units, size_t size) {
  make_room();
  return sweep_units(units, size);
}

const std::vector<Sweeper::Hit>& Sweeper::sweep(std::string_view bytes, uint8_t separator) {
  make_room();
  if (separator != separator_) columns<uint8_t>()[separator] = columns<uint8_t>()[separator_] = 0, separator_ = separator;
  return sweep_units(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

template <class Unit>
const std::vector<Sweeper::Hit>& Sweeper::sweep_units(const Unit* units, size_t size) {
  hits_.clear();
  size_t at = 0;
  if constexpr (sizeof(Unit) == 1) sweep_lanes<kLongLane>(units, at, size);
  sweep_lanes<kMiddleLane>(units, at, size);
  sweep_lanes<kShortLane>(units, at, size);
  walk(units, at, size, states_[0]);
  return hits_;
}

// Moves `first` on while the lanes can be filled. A lane's first burst is the last of the lane before, and makes its guess.
template <size_t kLane, class Unit>
void Sweeper::sweep_lanes(const Unit* units, size_t& first, size_t size) {
  uint32_t *const guesses = &states_[kLanes], after[kLanes];
  for (constexpr size_t kAll = kLanes * kLane + kBurst; size - first >= kAll; first += kAll) {
    const size_t earlier_hits = hits_.size();
    std::fill(&states_[1], guesses, Table::kStart);
    for (const size_t end : {kBurst, kLane + kBurst}) {
      for (size_t at = end == kBurst ? 0 : kBurst; (at = sprint<kLane>(units + first, at, end, after)) < end; at += kBurst) {
        for (size_t lane = 0; lane < kLanes; ++lane) states_[lane] = after[lane] ? after[lane] : states_[lane];
        for (size_t lane = 0; lane < kLanes; ++lane) {
          const size_t start = first + lane * kLane + at, sure = hits_.size();
          if (!after[lane]) walk(units, start, start + kBurst, states_[lane]);
          if (lane && !at) hits_.resize(sure);
        }
      }
      if (end == kBurst) std::copy_n(states_.begin(), kLanes, guesses);
    }

    for (size_t lane = 1; lane < kLanes; ++lane) {
      // The true state and the guess go on together until they meet. What the guess found until then is wrong.
      const size_t start = first + lane * kLane + kBurst, guessed = hits_.size();
      size_t at = start;
      for (; states_[0] != guesses[lane] && at < start + kLane; at += kBurst) {
        const size_t sure = hits_.size();
        walk(units, at, at + kBurst, guesses[lane]);
        hits_.resize(sure);
        walk(units, at, at + kBurst, states_[0]);
      }
      if (states_[0] == guesses[lane]) states_[0] = states_[lane];
      const auto is_wrong = [&](const Hit& hit) { return hit.place >= start && hit.place < at; };
      const auto last = hits_.begin() + guessed;
      if (at > start) hits_.erase(std::remove_if(hits_.begin() + earlier_hits, last, is_wrong), last);
    }
  }
}

// Runs whole bursts until some lane falls into state 0, and returns where that burst starts.
// The states are left as they were before the burst, and `failed` as they were after it.
template <size_t kLane, class Unit>
TOXCLS_APART size_t Sweeper::sprint(const Unit* units, size_t at, size_t end, uint32_t* failed) {
  const uint16_t* table = table_.table();
  const uint32_t* column_of = columns<Unit>();
  uint32_t now[kLanes];
  std::copy_n(states_.begin(), kLanes, now);
  for (; at < end; at += kBurst) {
    for (const Unit* unit = units + at; unit != units + at + kBurst; ++unit) {
      for (size_t lane = 0; lane < kLanes; ++lane) now[lane] = table[column_of[unit[lane * kLane]] + now[lane]];
    }
    uint32_t lowest = 1;
    for (uint32_t state : now) lowest = std::min(lowest, state);
    std::copy_n(now, kLanes, lowest ? states_.data() : failed);
    if (!lowest) break;
  }
  return at;
}

// Reads with care: learns what the table lacked, and records hits. `state` is one of `states_`.
template <class Unit>
void Sweeper::walk(const Unit* units, size_t at, size_t end, uint32_t& state) {
  for (; at < end; ++at) {
    if (const uint32_t next = table_.table()[columns<Unit>()[units[at]] + state]) {
      state = next;
    } else {
      Hits hits;
      state = learn(state, units[at], hits);
      if (hits.any > 0) hits_.push_back({at, hits.any});
      make_room();
    }
  }
}

uint32_t Sweeper::learn(uint32_t state, uint16_t unit, Hits& hits) {
  const uint16_t char_class = table_.class_of(unit);
  columns<uint16_t>()[unit] = static_cast<uint32_t>(char_class * stride_);
  return table_.move(state, char_class, hits);
}

uint32_t Sweeper::learn(uint32_t state, uint8_t byte, Hits& hits) {
  const bool ends_text = byte == separator_;
  const uint16_t char_class = ends_text ? table_.class_of(kEndOfText) : table_.class_of_byte(byte);
  columns<uint8_t>()[byte] = static_cast<uint32_t>(char_class * stride_);
  const bool is_whole = ends_text && !table_.configuration(state).partial.begun();
  if (const uint32_t next = is_whole ? table_.move(state, char_class, hits) : table_.move_by_byte(state, byte, hits)) return next;
  hits.any = kNotUtf8;
  return Table::kStart;
}

const std::vector<Stretch>& Sweeper::stretches(const Text& text) {
  stretches_.clear();
  start();
  uint32_t &state = states_[0], &idle = states_[1];
  size_t idle_at = 0;
  bool is_open = false;
  for (size_t at = 0; at <= text.size; ++at) {
    Hits hits;
    state = table_.move(state, table_.class_of(at < text.size ? text[at] : kEndOfText), hits);
    if (hits.any > 0 && !is_open) {
      const Configuration& context = table_.configuration(idle);
      stretches_.push_back({idle_at, text.size + 1, context.before, context.shape});
      is_open = true;
    }
    const bool is_idle = table_.is_idle(state);
    if (is_open && is_idle) stretches_.back().end = at + 1, is_open = false;
    idle = is_idle ? state : idle;
    idle_at = is_idle ? at + 1 : idle_at;
    if (at % (kLanes * kBurst) == 0) make_room();
  }
  return stretches_;
}

void Sweeper::make_room() {
  if (table_.crowded()) {
    std::vector<Configuration> kept;
    for (const uint32_t state : states_) kept.push_back(table_.configuration(state));
    table_.restart();
    for (size_t at = 0; at < states_.size(); ++at) states_[at] = table_.state_for(kept[at]);
  }
  if (stride_ != table_.stride()) stride_ = table_.stride(), column_of_.assign((1 << 8) + (1 << 16), 0);
}

}  // namespace toxcls
