// The compiled list: a trie over folded text, in which several edges may read the same character.
// It is immutable, and shared by every thread and every search.
#pragma once

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "matcher/typing.h"

namespace toxcls {

struct Entry {
  std::u32string text;
  float weight;  // 0 marks an allowed phrase
  bool turkic;
};

struct Options {
  bool look_alikes = false;
  bool is_strict = false;  // only those that prose never has: fancy letters, colour codes, spoiler bars and fillers
  bool english = false;  // any accent and any double letter is a disguise
  bool wildcards = false;
};

// One attempt to read an entry.
struct Cursor {
  uint32_t node;
  Trail trail;
};

class Trie {
 public:
  static constexpr uint32_t kNoEntry = UINT32_MAX;
  static constexpr size_t kMostNodes = size_t{1} << 26;
  // Entries with a wildcard at their start have a root of their own. So have the suffix, and the words before it.
  static constexpr uint32_t kAllowedRoot = 0, kListedRoot = 1, kOpenRoot = 2, kSuffixRoot = 3, kContextRoot = 4;

  // Throws std::invalid_argument for an entry that could never match.
  Trie(const std::vector<Entry>& entries, Options options);

  // The edge labels that a folded character can be read as; null if there are none.
  const std::u32string* readings(char32_t code) const {
    const auto found = readings_.find(code);
    return found == readings_.end() ? nullptr : &found->second;
  }

  // With only what this list can tell apart.
  Glyph levelled(Glyph glyph) const;

  // Whether the glyph is read at all. This and `place_before` both move `shape` on.
  bool reads(Glyph& glyph, Kind before, Shape& shape) const {
    return shape.shows(glyph, options_.look_alikes) && !is_skipped(before, glyph.kind);
  }

  Place place_before(Glyph glyph, Kind before, Shape& shape) const {
    Place place{glyph, match_start(before, glyph.kind), match_end(before, glyph.kind), Cut::No, shape};
    if (options_.look_alikes) {
      if (!shape.is_code() && !options_.is_strict) place.cut = shape.cut_before(glyph);
      shape = options_.is_strict ? shape.after(glyph).bare() : shape.after(glyph);
    }
    return place;
  }

  // The allowed root comes first, so that it covers a match with the same start.
  template <class Visit>
  void roots(const Place& place, Visit visit) const {
    const auto trail = [&](bool inside) { return options_.look_alikes ? Trail::starting(place, inside) : Trail(); };
    if (place.starts != Boundary::No) visit(Cursor{kAllowedRoot, {}});
    if (has_open_starts_) visit(Cursor{kOpenRoot, trail(place.starts == Boundary::No)});
    if (place.starts != Boundary::No || place.cut != Cut::No || place.shape.follows_leading_colour()) visit(Cursor{kListedRoot, trail(false)});
    if (!has_suffix_ || place.glyph.kind != Kind::Unspaced) return;
    visit(Cursor{kContextRoot, {}});
    if (place.starts == Boundary::Yes || place.context == Context::BeforeTheWord) visit(Cursor{kSuffixRoot, {}});
  }

  template <class Visit>
  void follow(Cursor from, const Place& place, const std::u32string* labels, Visit visit) const {
    const Glyph glyph = place.glyph;
    const Node& node = nodes_[from.node];
    const Edge* first = edges_.data() + node.first_edge;
    const Edge* last = edges_.data() + nodes_[from.node + 1].first_edge;
    const auto edges_of = [&](char32_t label, auto take) {
      const Edge* edge = std::partition_point(first, last, [&](const Edge& e) { return e.label < label; });
      for (; edge != last && edge->label == label; ++edge) take(*edge);
    };
    if (from.trail.is_exact()) {
      if (!labels) return;
      return edges_of(glyph.code, [&](const Edge& edge) {
        if (edge.way == Way::Own) visit(Cursor{edge.target, {}});
      });
    }

    const auto go = [&](uint32_t target, std::optional<Trail> trail) {
      if (trail) visit(Cursor{target, *trail});
    };
    for (char32_t label : labels ? std::u32string_view(*labels) : U"") {
      edges_of(label, [&](const Edge& edge) {
        go(edge.target, from.trail.along(edge.way, label, glyph, options_.english));
      });
    }
    // An accent that the list has is a part of its language's spelling.
    if (node.is_latin && is_accent(glyph.code) && (options_.english || !labels)) {
      go(from.node, from.trail.past_accent(options_.english));
    }
    if (!node.may_break) return;
    go(from.node, from.trail.past_code(place));
    if (node.is_east_asian) go(from.node, from.trail.past_filler(glyph));
    if (!options_.is_strict || from.trail.follows_half_flag()) go(from.node, from.trail.past_gap(glyph));
    if (options_.is_strict) return;
    if (const std::optional<Trail> masked = from.trail.masking(glyph)) {
      for (const Edge* edge = first; edge != last; ++edge) {
        if (edge->way == Way::Own && Trail::can_mask(glyph, edge->label)) go(edge->target, masked);
      }
    }
  }

  // Visits each entry that ends before `place`, with what it waits for and whether a wildcard follows it.
  // Cursors come in the order of their starts, so the longest word gives the place its context.
  template <class Visit>
  void endings(Cursor cursor, Place& place, Visit visit) const {
    const Node& node = nodes_[cursor.node];
    if (place.context == Context::None) place.context = node.context;
    const auto end = [&](uint32_t entry, bool is_open) {
      Wait wait = is_open || place.ends != Boundary::No ? Wait::Over : Wait::Dropped;
      if (!cursor.trail.is_exact()) wait = cursor.trail.ending(node.size, place, is_open);
      if (wait != Wait::Dropped) visit(entry, wait, is_open);
    };
    if (node.entry != kNoEntry) end(node.entry, false);
    if (node.open_entry == kNoEntry) return;
    const bool alters_last_letter = is_accent(place.glyph.code) || place.glyph.kind == Kind::HangulTail;
    if (!alters_last_letter) end(node.open_entry, true);
  }

  bool is_allowed(Cursor cursor) const { return nodes_[cursor.node].allowed; }
  bool is_context(Cursor cursor) const { return nodes_[cursor.node].is_context; }
  float weight(uint32_t entry) const { return weights_[entry]; }
  size_t size() const { return nodes_.size(); }
  bool look_alikes() const { return options_.look_alikes; }
  // Whether the word in progress may yet turn out to be a match from its start.
  bool holds_word(Kind before) const { return has_open_starts_ && (is_spaced(before) || is_korean(before)); }
  // Whether any hit settles a text's score: all weights are equal, and no boundary can be in doubt.
  bool hits_are_verdicts() const { return hits_are_verdicts_; }

 private:
  struct Node {
    uint32_t first_edge = 0, entry = kNoEntry, open_entry = kNoEntry;
    uint8_t size = 0;  // in letters, as far as any rule asks
    Context context = Context::None;
    bool allowed = false, is_context = false, is_latin = false, is_east_asian = false, may_break = false;
  };
  struct Edge {
    char32_t label : 24;
    Way way;
    uint32_t target;
  };
  class Builder;

  void add_look_alike_readings();

  std::vector<Node> nodes_;  // with one more at the end, to close the last one's edges
  std::vector<Edge> edges_;
  std::vector<float> weights_;
  std::unordered_map<char32_t, std::u32string> readings_;
  Options options_;
  bool has_open_starts_ = false, has_suffix_ = false, hits_are_verdicts_ = true;
};

// Drops a cursor that another, which started earlier, has reached on the same character.
// Only look-alike spellings let two of them meet.
class CursorFilter {
 public:
  explicit CursorFilter(const Trie& trie) : latest_(trie.look_alikes() ? trie.size() : 0) {}

  bool is_new(Cursor cursor) {
    if (latest_.empty()) return true;
    for (uint32_t at = latest_[cursor.node]; at; at = seen_[at - 1].earlier) {
      if (seen_[at - 1].cursor.trail.bits() == cursor.trail.bits()) return false;
    }
    seen_.push_back({cursor, latest_[cursor.node]});
    latest_[cursor.node] = static_cast<uint32_t>(seen_.size());
    return true;
  }

  void clear() {
    for (const Seen& seen : seen_) latest_[seen.cursor.node] = 0;
    seen_.clear();
  }

 private:
  struct Seen {
    Cursor cursor;
    uint32_t earlier;  // at the same node, counted from 1
  };

  std::vector<uint32_t> latest_;  // by node
  std::vector<Seen> seen_;
};

}  // namespace toxcls
