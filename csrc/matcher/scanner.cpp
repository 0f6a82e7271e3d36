#include "matcher/scanner.h"

#include "intrinsics.h"

namespace toxcls {

Scanner::Scanner(std::shared_ptr<const Trie> trie, size_t most_table_bytes)
    : trie_(std::move(trie)), table_(trie_, most_table_bytes) {
  forget_columns();
}

void Scanner::scan(const Text* texts, size_t count, float* weights) {
  texts_ = texts;
  weights_ = weights;
  count_ = count;
  next_text_ = 0;
  std::fill_n(weights, count, 0.0f);

  States states, after;
  states.fill(Table::kStart);
  for (;;) {
    std::array<size_t, kLanes> sizes;
    for (size_t lane = 0; lane < kLanes; ++lane) sizes[lane] = fill(lane);
    const size_t end = (*std::max_element(sizes.begin(), sizes.end()) + kBurst - 1) / kBurst * kBurst;
    if (end == 0) return;
    for (size_t lane = 0; lane < kLanes; ++lane) std::fill(units_[lane] + sizes[lane], units_[lane] + end, kEndOfText);

    for (size_t at = 0; (at = sprint(at, end, states, after)) < end; at += kBurst) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        states[lane] = after[lane] ? after[lane] : walk(lane, at, states[lane]);
      }
      if (table_.crowded()) restart(states);
      if (stride_ != table_.stride()) forget_columns();
    }
  }
}

// Copies texts into a lane as 16-bit units, each text followed by kEndOfText. The copy stays in the
// first-level cache, and lets one loop read strings of every width and length without a branch.
size_t Scanner::fill(size_t index) {
  Lane& lane = lanes_[index];
  lane.piece_count = 0;
  size_t size = 0;
  while (size < kLaneSize) {
    if (!lane.busy) {
      if (next_text_ == count_) break;
      lane.busy = true;
      lane.text = next_text_++;
      lane.copied = 0;
      if (lane.text + kLanes < count_) {
        const Text& later = texts_[lane.text + kLanes];
        prefetch(later.data, std::min<size_t>(later.size * later.width, 512));
      }
    }
    const size_t count = std::min(texts_[lane.text].size - lane.copied, kLaneSize - size);
    copy(lane.text, lane.copied, count, units_[index] + size);
    lane.copied += count;
    size += count;
    if (size < kLaneSize) {
      units_[index][size++] = kEndOfText;
      lane.busy = false;
    }
    lane.pieces[lane.piece_count++] = {size, lane.text};
  }
  return size;
}

inline void Scanner::copy(size_t index, size_t from, size_t count, uint16_t* units) {
  const Text& text = texts_[index];
  if (text.width < 4) {
    widen(static_cast<const char*>(text.data) + from * text.width, text.width, count, units);
  } else {
    for (size_t at = 0; at < count; ++at) {
      char32_t code = text[from + at];
      if (code > 0xFFFF) {
        // An emoji that is in no entry acts like any other symbol.
        const Glyph glyph = *Folded(code).begin();
        const bool inert = (glyph.kind == Kind::Emoji || glyph.kind == Kind::Symbol) && glyph.code == code;
        if (!inert || trie_->look_alikes() || trie_->readings(code)) weights_[index] = kUnread;
        code = kEndOfText;
      }
      units[at] = static_cast<uint16_t>(code);
    }
  }
}

// Runs whole bursts until some lane falls into state 0, and returns where that burst starts.
// `states` is left as it was before the burst, and `failed` as it was after it.
size_t Scanner::sprint(size_t at, size_t end, States& states, States& failed) const {
  const uint16_t* table = table_.table();
  const uint32_t* column_of = column_of_.data();
  States now = states;
  for (; at < end; at += kBurst) {
    const uint16_t* burst = units_[0] + at;
    for (const uint16_t* unit = burst; unit != burst + kBurst; ++unit) {
      for (size_t lane = 0; lane < kLanes; ++lane) now[lane] = table[column_of[unit[lane * kLaneStride]] + now[lane]];
    }
    uint32_t lowest = 1;
    for (uint32_t state : now) lowest = std::min(lowest, state);
    if (lowest == 0) {
      failed = now;
      break;
    }
    states = now;
  }
  return at;
}

// Reads one burst of one lane again, with care: learns what the table lacked, and records hits.
uint32_t Scanner::walk(size_t lane, size_t at, uint32_t state) {
  for (const size_t end = at + kBurst; at < end; ++at) {
    const uint16_t unit = units_[lane][at];
    const uint16_t char_class = table_.class_of(unit);
    column_of_[unit] = static_cast<uint32_t>(char_class * stride_);
    Hits hits;
    state = table_.move(state, char_class, hits);
    if (hits.any > 0) {
      const Piece* pieces = lanes_[lane].pieces.data();
      const Piece* piece =
          std::partition_point(pieces, pieces + lanes_[lane].piece_count, [&](Piece p) { return p.end <= at; });
      weights_[piece->text] = std::max(weights_[piece->text], hits.any);
    }
  }
  return state;
}

const std::vector<Stretch>& Scanner::stretches(const Text& text) {
  stretches_.clear();
  uint32_t state = Table::kStart, idle = Table::kStart;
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
    if (is_open && table_.is_idle(state)) stretches_.back().end = at + 1, is_open = false;
    const bool is_idle = table_.is_idle(state);
    idle = is_idle ? state : idle;
    idle_at = is_idle ? at + 1 : idle_at;
    if (at % (kLanes * kBurst) == 0 && table_.crowded()) {
      const Configuration now = table_.configuration(state), earlier = table_.configuration(idle);
      table_.restart();
      state = table_.state_for(now), idle = table_.state_for(earlier);
    }
  }
  if (stride_ != table_.stride()) forget_columns();
  return stretches_;
}

void Scanner::restart(States& states) {
  std::array<Configuration, kLanes> kept;
  for (size_t lane = 0; lane < kLanes; ++lane) kept[lane] = table_.configuration(states[lane]);
  table_.restart();
  for (size_t lane = 0; lane < kLanes; ++lane) states[lane] = table_.state_for(kept[lane]);
}

void Scanner::forget_columns() {
  stride_ = table_.stride();
  column_of_.assign(1 << 16, 0);
}

}  // namespace toxcls
