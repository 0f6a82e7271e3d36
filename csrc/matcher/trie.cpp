#include "matcher/trie.h"

#include <stdexcept>
#include <tuple>

#include "matcher/spelling.h"

namespace toxcls {

class Trie::Builder {
 public:
  explicit Builder(Trie& trie) : trie_(trie) {
    add_node(true);
    add_node(false);
  }

  uint32_t insert(const std::vector<Unit>& units, bool allowed) {
    uint32_t node = (allowed ? allowed_root() : listed_root()).node();
    uint32_t previous = UINT32_MAX;
    for (const Unit& unit : units) {
      const auto [named, is_new_unit] = unit_ids_.try_emplace(unit.name, static_cast<uint32_t>(spellings_.size()));
      if (is_new_unit) spellings_.push_back(spellings_of(unit));
      const uint32_t id = named->second;
      const auto [child, is_new_child] = children_.try_emplace(uint64_t{node} << 32 | id, 0);
      if (is_new_child) {
        child->second = add_node(allowed);
        link(node, id, child->second);
        if (trie_.look_alikes_ && !allowed && unit.kind == Kind::Letter) stretch(child->second, id, id == previous);
      }
      node = child->second;
      previous = id;
    }
    return node;
  }

  void finish() {
    add_node(false);
    std::sort(links_.begin(), links_.end(), [](const Link& a, const Link& b) {
      return std::tie(a.from, a.edge.label, a.edge.target) < std::tie(b.from, b.edge.label, b.edge.target);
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
    trie_.nodes_.push_back({0, kNoEntry, allowed});
    return static_cast<uint32_t>(trie_.nodes_.size() - 1);
  }

  // One path from `from` to `to` for each spelling, so that variants add up and never multiply.
  void link(uint32_t from, uint32_t unit, uint32_t to) {
    for (const std::u32string& spelling : spellings_[unit]) {
      uint32_t node = from;
      for (size_t at = 0; at < spelling.size(); ++at) {
        const uint32_t next = at + 1 == spelling.size() ? to : add_node(trie_.nodes_[to].allowed);
        links_.push_back({node, {spelling[at], next}});
        node = next;
      }
    }
  }

  // A stretched letter stands at least three times: "good" is no spelling of "god".
  void stretch(uint32_t node, uint32_t unit, bool doubled) {
    if (doubled) return link(node, unit, node);
    const uint32_t middle = add_node(false);
    link(node, unit, middle);
    link(middle, unit, middle);
    link(middle, unit, node);
  }

  Trie& trie_;
  std::unordered_map<std::u32string, uint32_t> unit_ids_;
  std::vector<std::vector<std::u32string>> spellings_;
  std::unordered_map<uint64_t, uint32_t> children_;
  std::vector<Link> links_;
};

Trie::Trie(const std::vector<Entry>& entries, bool look_alikes) : look_alikes_(look_alikes) {
  Builder builder(*this);
  float common_weight = 0;
  for (const Entry& entry : entries) {
    const std::vector<Unit> units = units_of(entry.text, entry.turkic);
    if (units.empty() || entry.text.find(kEndOfText) != entry.text.npos) {
      throw std::invalid_argument("an entry has no visible character");
    }
    const bool allowed = entry.weight == 0;
    const uint32_t node = builder.insert(units, allowed);
    uint32_t& holder = nodes_[node].entry;
    if (holder == kNoEntry || weights_[holder] < entry.weight) holder = static_cast<uint32_t>(weights_.size());
    weights_.push_back(entry.weight);
    if (allowed) continue;

    if (common_weight == 0) common_weight = entry.weight;
    const Kind first = units.front().kind, last = units.back().kind;
    const bool doubtful = first == Kind::Unspaced || last == Kind::Unspaced || is_korean(last);
    if (doubtful || entry.weight != common_weight) hits_are_verdicts_ = false;
  }
  builder.finish();
  if (look_alikes) add_look_alike_readings();
}

// Two characters are alike if they can pass for the same letter, as Latin o, Cyrillic о and 0 can.
void Trie::add_look_alike_readings() {
  std::unordered_map<char32_t, std::u32string> families;
  for (const auto& [code, letter] : look_alike_pairs()) families.try_emplace(letter, 1, letter).first->second += code;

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
}

}  // namespace toxcls
