#include "matcher/trie.h"

#include <stdexcept>
#include <tuple>
#include <utility>

#include "matcher/spelling.h"
#include "matcher/suffix.h"

namespace toxcls {
namespace {

constexpr int kLargestSize = 8;

// Takes a wildcard off one end. It is a single star beside a letter, so "f***" and "f*k" have none.
bool take_wildcard(std::vector<Unit>& units, bool at_start) {
  const size_t size = units.size(), star = at_start ? 0 : size - 1;
  if (size < 2 || units[star].name != U"*" || !is_word(units[at_start ? 1 : size - 2].kind)) return false;
  units.erase(units.begin() + star);
  return true;
}

}  // namespace

class Trie::Builder {
 public:
  explicit Builder(Trie& trie) : trie_(trie) {
    for (uint32_t root : {kAllowedRoot, kListedRoot, kOpenRoot, kSuffixRoot, kContextRoot}) add_node(root == kAllowedRoot);
  }

  uint32_t insert(const std::vector<Unit>& units, uint32_t root) {
    const bool disguises = trie_.options_.look_alikes && (root == kListedRoot || root == kOpenRoot);
    uint32_t node = root, parent = root, previous = UINT32_MAX;
    for (size_t at = 0; at < units.size(); ++at) {
      const Unit& unit = units[at];
      const auto [named, is_new_unit] = unit_ids_.try_emplace(unit.name, static_cast<uint32_t>(spellings_.size()));
      if (is_new_unit) spellings_.push_back(spellings_of(unit));
      const uint32_t id = named->second;
      const auto [known, is_new_child] = children_.try_emplace(uint64_t{node} << 32 | id, 0);
      if (is_new_child) {
        const uint32_t child = known->second = add_node(root == kAllowedRoot);
        trie_.nodes_[child].is_context = root == kContextRoot;
        link(node, id, child, Way::Own);
        if (disguises) {
          describe(child, node, unit);
          trie_.nodes_[node].may_break = at > 0 && is_word(units[at - 1].kind);
        }
        if (disguises && !trie_.options_.is_strict) {
          if (at > 0 && is_joiner(units[at - 1])) link(parent, id, child, Way::Unspaced);
          if (unit.kind == Kind::Letter) stretch(child, id, id == previous);
        }
      }
      parent = std::exchange(node, known->second);
      previous = id;
    }
    return node;
  }

  void insert_contexts(std::u32string_view words, Context context) {
    for (size_t end; (end = words.find(U' ')) != words.npos; words.remove_prefix(end + 1)) {
      const uint32_t node = insert(units_of(std::u32string(words.substr(0, end)), false), kContextRoot);
      trie_.nodes_[node].context = context;
    }
  }

  void finish() {
    add_node(false);
    std::sort(links_.begin(), links_.end(), [](const Link& a, const Link& b) {
      const auto rank = [](const Link& l) { return std::make_tuple(l.from, char32_t{l.edge.label}, l.edge.target); };
      return rank(a) < rank(b);
    });
    auto link = links_.begin();
    for (uint32_t node = 0; node < trie_.nodes_.size(); ++node) {
      trie_.nodes_[node].first_edge = static_cast<uint32_t>(trie_.edges_.size());
      for (; link != links_.end() && link->from == node; ++link) trie_.edges_.push_back(link->edge);
    }
    for (const auto& spellings : spellings_) {
      for (const std::u32string& spelling : spellings) {
        for (char32_t label : spelling) trie_.readings_[label] = {label};
      }
    }
  }

 private:
  struct Link {
    uint32_t from;
    Edge edge;
  };

  uint32_t add_node(bool allowed) {
    if (trie_.nodes_.size() == kMostNodes) throw std::invalid_argument("the word list is too large to compile");
    trie_.nodes_.emplace_back().allowed = allowed;
    return static_cast<uint32_t>(trie_.nodes_.size() - 1);
  }

  void describe(uint32_t node, uint32_t parent, const Unit& unit) {
    trie_.nodes_[node].is_east_asian = is_east_asian({unit.name[0], unit.kind, false});
    const int letters = is_joiner(unit) ? 0 : trie_.nodes_[node].is_east_asian && unit.kind != Kind::HangulTail ? 2 : 1;
    trie_.nodes_[node].size = static_cast<uint8_t>(std::min(trie_.nodes_[parent].size + letters, kLargestSize));
    trie_.nodes_[node].is_latin = !trie_.options_.is_strict && unit.kind == Kind::Letter && unit.name[0] < 128;
  }

  // One path from `from` to `to` for each spelling, so that variants add up and never multiply.
  void link(uint32_t from, uint32_t unit, uint32_t to, Way way) {
    for (const std::u32string& spelling : spellings_[unit]) {
      uint32_t node = from;
      for (size_t at = 0; at < spelling.size(); ++at) {
        const uint32_t next = at + 1 == spelling.size() ? to : add_node(trie_.nodes_[to].allowed);
        links_.push_back({node, {spelling[at], at ? Way::Own : way, next}});
        node = next;
      }
    }
  }

  // A stretched letter stands at least three times. That is never another word, as a double one may be.
  void stretch(uint32_t node, uint32_t unit, bool doubled) {
    if (doubled) return link(node, unit, node, Way::Stretched);
    link(node, unit, node, Way::Doubled);
    const uint32_t middle = add_node(false);
    link(node, unit, middle, Way::Stretched);
    link(middle, unit, middle, Way::Stretched);
    link(middle, unit, node, Way::Stretched);
  }

  Trie& trie_;
  std::unordered_map<std::u32string, uint32_t> unit_ids_;
  std::vector<std::vector<std::u32string>> spellings_;
  std::unordered_map<uint64_t, uint32_t> children_;
  std::vector<Link> links_;
};

Trie::Trie(const std::vector<Entry>& entries, Options options) : options_(options) {
  Builder builder(*this);
  float common_weight = 0;
  for (const Entry& entry : entries) {
    std::vector<Unit> units = units_of(entry.text, entry.turkic);
    if (units.empty() || entry.text.find(kEndOfText) != entry.text.npos) {
      throw std::invalid_argument("an entry has no visible character");
    }
    const bool allowed = entry.weight == 0;
    const bool has_wildcards = options.wildcards && !allowed;
    const bool open_start = has_wildcards && take_wildcard(units, true);
    const bool open_end = has_wildcards && take_wildcard(units, false);
    has_open_starts_ |= open_start;
    const bool is_suffix = !allowed && !open_start && !open_end && units.size() == 1 && units[0].name == kSuffix;
    has_suffix_ |= is_suffix;
    const uint32_t root = allowed ? kAllowedRoot : open_start ? kOpenRoot : is_suffix ? kSuffixRoot : kListedRoot;
    const uint32_t node = builder.insert(units, root);
    uint32_t& holder = open_end ? nodes_[node].open_entry : nodes_[node].entry;
    if (holder == kNoEntry || weights_[holder] < entry.weight) holder = static_cast<uint32_t>(weights_.size());
    weights_.push_back(entry.weight);
    if (allowed) continue;

    if (common_weight == 0) common_weight = entry.weight;
    const Kind first = units.front().kind, last = units.back().kind;
    const bool doubtful = first == Kind::Unspaced || last == Kind::Unspaced || is_korean(last);
    if (doubtful || entry.weight != common_weight) hits_are_verdicts_ = false;
  }
  if (has_suffix_) {
    builder.insert_contexts(kBeforeTheWord, Context::BeforeTheWord);
    builder.insert_contexts(kBeforeTheSuffix, Context::BeforeTheSuffix);
  }
  builder.finish();
  if (options.look_alikes) add_look_alike_readings();
}

Glyph Trie::levelled(Glyph glyph) const {
  const bool has_rule = is_accent(glyph.code) ? options_.look_alikes || options_.wildcards
                                              : options_.look_alikes && is_telling(glyph.code);
  if (!has_rule && !Escape::tells_apart(glyph.code) && !readings(glyph.code)) glyph.code = kEndOfText;
  glyph.capital &= options_.look_alikes && !options_.is_strict;
  return glyph;
}

// Two characters are alike if they can pass for the same letter, as Latin o, Cyrillic о and 0 can.
void Trie::add_look_alike_readings() {
  std::unordered_map<char32_t, std::u32string> families;
  auto pairs = options_.is_strict ? decltype(look_alike_pairs())() : look_alike_pairs();
  for (char32_t code = 0; code <= kLastFancyLetter; ++code) {
    if (const char32_t letter = shown_letter(code)) pairs.emplace_back(code, letter);
  }
  for (const auto& [code, letter] : pairs) families.try_emplace(letter, 1, letter).first->second += code;

  const auto own_readings = readings_;
  for (const auto& family : families) {
    for (char32_t label : family.second) {
      if (!own_readings.count(label) || kind_of(label) != Kind::Letter) continue;
      for (char32_t code : family.second) {
        const bool both_plain_letters = code < 128 && label < 128 && kind_of(code) == Kind::Letter;
        std::u32string& labels = readings_[code];
        if (!both_plain_letters && labels.find(label) == labels.npos) labels += label;
      }
    }
  }
  // The one plain letter that stands for another: between consonants, English has no use for a v.
  if (options_.english && !options_.is_strict && own_readings.count(U'u')) readings_[U'v'] += U'u';
}

}  // namespace toxcls
