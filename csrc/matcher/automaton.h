// The Aho-Corasick automaton of a trie, as a table that is filled in as text is read.
//
// A state is the set of cursors alive after some text: the trie node that Aho-Corasick would be at,
// and those on its chain of failure links. A transition reads one whole unfolded character, so folding,
// word boundaries and allow-lists cost nothing once it is known. Not safe to share between threads.
#pragma once

#include <cstring>
#include <limits>
#include <memory>
#include <stdexcept>

#include "matcher/trie.h"
#include "text/utf8_scalar.h"

namespace toxcls {

// The weights of the matches that a move made final; 0 if none.
struct Hits {
  float any = 0;
  float recent = 0;  // those that ended since the state was last aged

  void add(const Hits& other) {
    any = std::max(any, other.any);
    recent = std::max(recent, other.recent);
  }
};

// What a state stands for, and the one definition of how a character changes it.
struct Configuration {
  // Cursors in the order of their starts. Between them stand held matches: finished ones that wait for
  // what follows them, or that an allowed phrase, begun no later, may yet cover.
  std::vector<uint64_t> items;
  Kind before = Kind::Space;
  Shape shape;
  bool at_prompt_end = false;
  PartialCharacter partial = {};  // only where UTF-8 is scanned byte by byte

  bool operator==(const Configuration& other) const {
    return context() == other.context() && partial.key() == other.partial.key() && items == other.items;
  }
  struct Hash {
    size_t operator()(const Configuration& c) const {
      uint64_t hash = uint64_t{c.partial.key()} << 32 | c.context();
      for (uint64_t item : c.items) hash = (hash ^ item ^ hash >> 29) * 0x9E3779B97F4A7C15;
      return static_cast<size_t>(hash ^ hash >> 32);
    }
  };

  // All but the items and the bytes.
  uint32_t context() const { return shape.key() << 5 | static_cast<uint32_t>(before) << 1 | at_prompt_end; }

  // Doubtful boundaries count as boundaries here, so the automaton errs on the side of a hit.
  Hits read(Glyph glyph, const Trie& trie, CursorFilter& filter);
  Configuration aged() const;
  Configuration as_prompt() const;
};

// `Id` is the type of a state in the table. State 0 means "ask `move`", and the table keeps it at 0.
template <class Id>
class Automaton {
 public:
  static constexpr uint32_t kStart = 1;

  Automaton(std::shared_ptr<const Trie> trie, size_t most_bytes)
      : trie_(std::move(trie)), filter_(*trie_), most_bytes_(most_bytes) {
    classes_.emplace_back();
    clear();
  }

  // Characters that the list cannot tell apart share a class, which is a column of the table.
  uint16_t class_of(char32_t code) {
    if (code >= class_by_code_.size()) return classify(code);
    if (!class_by_code_[code]) class_by_code_[code] = classify(code);
    return class_by_code_[code];
  }

  uint32_t move(uint32_t state, uint16_t char_class, Hits& hits) {
    if (const Id next = table_[char_class * stride_ + state]) return next;
    return rare_move(state, char_class, hits);
  }

  // Each byte beyond ASCII has a column too, so UTF-8 can be read as it lies.
  uint16_t class_of_byte(uint8_t byte) {
    if (byte < 0x80) return class_of(byte);
    uint16_t& known = class_by_byte_[byte - 0x80];
    return known ? known : known = add_class({});
  }

  // For a move that the table lacks. Gives 0 if the byte cannot stand here.
  uint32_t move_by_byte(uint32_t state, uint8_t byte, Hits& hits) {
    if (byte < 0x80) return configuration(state).partial.begun() ? 0 : move(state, class_of(byte), hits);
    Configuration next = configuration(state);
    if (next.partial.begun() && !is_continuation(byte)) return 0;
    const char32_t code = next.partial.add(byte);
    if (code == kInvalid) return 0;
    const uint32_t id = code == kUnfinished ? state_for(next) : move(state_for(next), class_of(code), hits);
    const uint16_t column = class_of_byte(byte);
    if (hits.any == 0) table_[column * stride_ + state] = static_cast<Id>(id);
    return id;
  }

  const Hits& hits_at_end(uint32_t state) const { return states_[state].at_end; }
  // Whether no match can span this place, so that an exact search may start or stop there.
  bool is_idle(uint32_t state) const { return states_[state].is_idle; }
  uint32_t aged(uint32_t state) const { return states_[state].aged; }
  const Configuration& configuration(uint32_t state) const { return *states_[state].configuration; }

  uint32_t state_for(const Configuration& configuration) {
    if (const auto known = ids_.find(configuration); known != ids_.end()) return known->second;
    const Configuration older = configuration.aged();
    const uint32_t older_id = older == configuration ? 0 : state_for(older);
    const uint32_t id = static_cast<uint32_t>(states_.size());
    if (id == kMostStates) throw std::length_error("the matcher has run out of states");
    if (id == stride_) widen();
    const Hits at_end = Configuration(configuration).read({kEndOfText, Kind::Symbol, false}, *trie_, filter_);
    const bool is_idle = configuration.items.empty() && !trie_->holds_word(configuration.before);
    states_.push_back({&ids_.emplace(configuration, id).first->first, at_end, older_id ? older_id : id, is_idle});
    item_count_ += configuration.items.size();
    return id;
  }

  // Growth never stops for this: the owner asks where it is safe to restart.
  // The first rows of the table are not counted, because a restart cannot free them.
  bool crowded() const {
    const size_t bytes = (stride_ - kFirstStride) * classes_.size() * sizeof(Id) + states_.size() * kBytesPerState +
                         item_count_ * sizeof(uint64_t) + hit_moves_.size() * kBytesPerHitMove;
    return bytes > most_bytes_ || states_.size() > kMostStates / 8 * 7;
  }

  // Drops every move, and every state but kStart. Character classes stay as they are.
  void restart() {
    clear();
    ++restarts_;
  }

  size_t restarts() const { return restarts_; }
  size_t stride() const { return stride_; }
  const Id* table() const { return table_.data(); }

 private:
  struct State {
    const Configuration* configuration = nullptr;
    Hits at_end;
    uint32_t aged = 0;
    bool is_idle = false;
  };

  void clear() {
    table_ = std::vector<Id>(classes_.size() * kFirstStride);
    stride_ = kFirstStride;
    states_.assign(1, {});
    ids_.clear();
    hit_moves_.clear();
    item_count_ = 0;
    state_for({});
  }

  uint16_t classify(char32_t code) {
    std::vector<Glyph> glyphs;
    std::u32string key;
    for (Glyph glyph : Folded(code)) {
      glyphs.push_back(glyph = trie_->levelled(glyph));
      key += glyph.code << 5 | static_cast<char32_t>(glyph.kind) << 1 | glyph.capital;
    }
    if (const auto known = class_ids_.find(key); known != class_ids_.end()) return known->second;
    return class_ids_[key] = add_class(std::move(glyphs));
  }

  uint16_t add_class(std::vector<Glyph> glyphs) {
    if (classes_.size() > UINT16_MAX) throw std::length_error("the word list has too many distinct characters");
    table_.resize((classes_.size() + 1) * stride_);
    classes_.push_back(std::move(glyphs));
    return static_cast<uint16_t>(classes_.size() - 1);
  }

  // Moves with a hit stay out of the table, so that a scan needs only one test, for state 0.
  uint32_t rare_move(uint32_t state, uint16_t char_class, Hits& hits) {
    const uint64_t key = uint64_t{state} << 16 | char_class;
    if (const auto known = hit_moves_.find(key); known != hit_moves_.end()) {
      hits.add(known->second.second);
      return known->second.first;
    }
    Configuration next = configuration(state);
    Hits found;
    for (const Glyph& glyph : classes_[char_class]) found.add(next.read(glyph, *trie_, filter_));
    const uint32_t id = state_for(next);
    if (found.any > 0) {
      hit_moves_[key] = {id, found};
    } else {
      table_[char_class * stride_ + state] = static_cast<Id>(id);
    }
    hits.add(found);
    return id;
  }

  void widen() {
    const size_t wider = stride_ * 2 - kSkew;
    std::vector<Id> table(classes_.size() * wider);
    for (size_t column = 0; column < classes_.size(); ++column) {
      std::memcpy(&table[column * wider], &table_[column * stride_], stride_ * sizeof(Id));
    }
    table_.swap(table);
    stride_ = wider;
  }

  // Keeps the tops of the columns, where the busiest states are, in different cache sets.
  static constexpr size_t kSkew = 3 * 64 / sizeof(Id);
  static constexpr size_t kFirstStride = 256 + kSkew;
  static constexpr size_t kMostStates = std::numeric_limits<Id>::max();
  static constexpr size_t kBytesPerState = 128, kBytesPerHitMove = 64;  // with their share of a hash map

  std::shared_ptr<const Trie> trie_;
  CursorFilter filter_;
  size_t most_bytes_;
  size_t stride_ = 0, item_count_ = 0, restarts_ = 0;
  std::vector<Id> table_;  // column by column
  std::vector<State> states_;
  std::unordered_map<Configuration, uint32_t, Configuration::Hash> ids_;
  std::unordered_map<uint64_t, std::pair<uint32_t, Hits>> hit_moves_;
  std::vector<std::vector<Glyph>> classes_;
  std::unordered_map<std::u32string, uint16_t> class_ids_;
  std::vector<uint16_t> class_by_code_ = std::vector<uint16_t>(0x20000);  // as far as the emoji
  uint16_t class_by_byte_[0x80] = {};
};

}  // namespace toxcls
