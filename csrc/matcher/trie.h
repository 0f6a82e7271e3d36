// The compiled list: a trie over folded text, in which several edges may read the same character.
// It is immutable, and shared by every thread and every search.
#pragma once

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "text/unicode.h"

namespace toxcls {

struct Entry {
  std::u32string text;
  float weight;  // 0 marks an allowed phrase
  bool turkic;
};

// One attempt to read an entry: a node, and three bits on how the text spelt the way to it.
class Cursor {
 public:
  static constexpr uint32_t kFlagBits = 3, kSawLetter = 1, kDisguised = 2, kEndsInBang = 4;

  explicit Cursor(uint32_t bits) : bits_(bits) {}
  Cursor(uint32_t node, uint32_t flags) : bits_(node << kFlagBits | flags) {}
  uint32_t bits() const { return bits_; }
  uint32_t node() const { return bits_ >> kFlagBits; }
  bool disguised() const { return bits_ & kDisguised; }
  // A number is no disguised word, and a last "!" is punctuation and not an i.
  bool may_end() const { return !(bits_ & kEndsInBang) && (!disguised() || (bits_ & kSawLetter)); }

 private:
  uint32_t bits_;
};

class Trie {
 public:
  static constexpr uint32_t kNoEntry = UINT32_MAX;
  static constexpr size_t kMostNodes = size_t{1} << 26;

  // Throws std::invalid_argument for an entry that could never match.
  Trie(const std::vector<Entry>& entries, bool look_alikes);

  static Cursor allowed_root() { return {0, 0}; }
  static Cursor listed_root() { return {1, 0}; }

  // The edge labels that a folded character can be read as; null if there are none.
  const std::u32string* readings(char32_t code) const {
    const auto found = readings_.find(code);
    return found == readings_.end() ? nullptr : &found->second;
  }

  template <class Visit>
  void follow(Cursor from, Glyph glyph, const std::u32string& labels, Visit visit) const {
    const Node& node = nodes_[from.node()];
    const Edge* first = edges_.data() + node.first_edge;
    const Edge* last = edges_.data() + nodes_[from.node() + 1].first_edge;
    for (char32_t label : labels) {
      uint32_t flags = 0;
      if (look_alikes_ && !node.allowed) {
        flags = from.bits() & (Cursor::kSawLetter | Cursor::kDisguised);
        if (is_word(glyph.kind) && glyph.kind != Kind::Digit) flags |= Cursor::kSawLetter;
        if (label != glyph.code) flags |= Cursor::kDisguised | (glyph.code == U'!' ? Cursor::kEndsInBang : 0);
      } else if (label != glyph.code) {
        continue;
      }
      const Edge* edge = std::partition_point(first, last, [&](const Edge& e) { return e.label < label; });
      for (; edge != last && edge->label == label; ++edge) visit(Cursor(edge->target, flags));
    }
  }

  uint32_t entry_at(Cursor cursor) const { return cursor.may_end() ? nodes_[cursor.node()].entry : kNoEntry; }
  bool is_allowed(Cursor cursor) const { return nodes_[cursor.node()].allowed; }
  float weight(uint32_t entry) const { return weights_[entry]; }
  size_t size() const { return nodes_.size(); }
  bool look_alikes() const { return look_alikes_; }
  // Whether any hit settles a text's score: all weights are equal, and no boundary can be in doubt.
  bool hits_are_verdicts() const { return hits_are_verdicts_; }

 private:
  struct Node {
    uint32_t first_edge, entry;
    bool allowed;
  };
  struct Edge {
    char32_t label;
    uint32_t target;
  };
  class Builder;

  void add_look_alike_readings();

  std::vector<Node> nodes_;  // with one more at the end, to close the last one's edges
  std::vector<Edge> edges_;
  std::vector<float> weights_;
  std::unordered_map<char32_t, std::u32string> readings_;
  bool look_alikes_;
  bool hits_are_verdicts_ = true;
};

// Drops a cursor that another, which started earlier, has reached on the same character.
// Only look-alike spellings let two of them meet.
class CursorFilter {
 public:
  explicit CursorFilter(const Trie& trie) : seen_(trie.look_alikes() ? trie.size() << Cursor::kFlagBits : 0) {}

  bool is_new(Cursor cursor) {
    if (seen_.empty()) return true;
    if (seen_[cursor.bits()]) return false;
    seen_[cursor.bits()] = true;
    marked_.push_back(cursor.bits());
    return true;
  }

  void clear() {
    for (uint32_t bits : marked_) seen_[bits] = false;
    marked_.clear();
  }

 private:
  std::vector<bool> seen_;
  std::vector<uint32_t> marked_;
};

}  // namespace toxcls
