#include "matcher/bans.h"

namespace toxcls {
namespace {

constexpr size_t kMostCachedBytes = 32 << 20, kBytesPerCacheEntry = 64;

}  // namespace

// A mask that shares its original until a bit really changes: most states ban the same tokens.
class Bans::Draft {
 public:
  explicit Draft(std::shared_ptr<const Mask> original) : mask_(std::move(original)) {}

  void set(uint32_t token, bool banned) {
    if (((*mask_)[token / 8] >> token % 8 & 1) == banned) return;
    if (!own_) {
      auto copy = std::make_shared<Mask>(*mask_);
      own_ = copy->data();
      mask_ = std::move(copy);
    }
    own_[token / 8] ^= 1 << token % 8;
  }

  const std::shared_ptr<const Mask>& mask() const { return mask_; }

 private:
  std::shared_ptr<const Mask> mask_;
  uint8_t* own_ = nullptr;
};

Bans::Bans(Vocabulary& vocabulary, float threshold, bool as_last)
    : vocabulary_(vocabulary), threshold_(threshold), as_last_(as_last) {
  for (uint32_t id = 0; id < vocabulary.size(); ++id) {
    const auto& token = vocabulary.token(id);
    if (token.type != Vocabulary::Type::Characters || token.ends_unseen) {
      irregular_.push_back(id);
    } else {
      sorted_.push_back(id);
    }
  }
  std::stable_sort(sorted_.begin(), sorted_.end(), [&](uint32_t left, uint32_t right) {
    const auto &a = vocabulary.token(left), &b = vocabulary.token(right);
    const uint16_t *first = vocabulary.units(a), *second = vocabulary.units(b);
    return std::lexicographical_compare(first, first + a.size, second, second + b.size);
  });

  std::vector<size_t> path;
  const auto close_to = [&](size_t depth) {
    for (; path.size() > depth; path.pop_back()) nodes_[path.back()].after_subtree = static_cast<uint32_t>(nodes_.size());
  };
  for (uint32_t rank = 0; rank < sorted_.size(); ++rank) {
    const auto& token = vocabulary.token(sorted_[rank]);
    const uint16_t* classes = vocabulary.units(token);
    uint16_t depth = 0;
    while (depth < path.size() && depth < token.size && nodes_[path[depth]].char_class == classes[depth]) ++depth;
    close_to(depth);
    for (; depth < token.size; ++depth) {
      path.push_back(nodes_.size());
      nodes_.push_back({classes[depth], depth, 0, rank});
    }
  }
  close_to(0);
  nodes_.push_back({0, 0, 0, static_cast<uint32_t>(sorted_.size())});
}

std::shared_ptr<const Bans::Mask> Bans::mask(Position position) {
  if (const auto known = cache_.find(position); known != cache_.end()) return known->second;
  Draft draft = whole_token_bans(position);
  for (uint32_t id : irregular_) {
    Position next = position;
    Hits hits;
    vocabulary_.advance(next, vocabulary_.token(id), hits);
    if (as_last_ || next.partial.begun() || vocabulary_.token(id).ends_unseen) {
      vocabulary_.end_bytes(next, hits);
      hits.add(vocabulary_.table().hits_at_end(next.state));
    }
    draft.set(id, bans(hits));
  }
  if (cached_bytes_ > kMostCachedBytes) forget_positions();
  cached_bytes_ += kBytesPerCacheEntry + (draft.mask().use_count() == 1 ? vocabulary_.mask_size() : 0);
  return cache_[position] = draft.mask();
}

void Bans::forget_positions() {
  cache_.clear();
  cached_bytes_ = 0;
}

Bans::Draft Bans::whole_token_bans(Position position) {
  const auto nothing = [&] { return Draft(std::make_shared<const Mask>(vocabulary_.mask_size())); };
  if (!position.between_characters()) {
    Hits hits;
    vocabulary_.end_bytes(position, hits);
    if (!bans(hits)) return Draft(mask(position));
    Draft everything = nothing();
    for (uint32_t id : sorted_) everything.set(id, true);
    return everything;
  }
  // Only the few states with no word begun need the whole vocabulary read.
  auto& table = vocabulary_.table();
  const Configuration& now = table.configuration(position.state);
  const Configuration without_attempts{{}, now.before, now.shape, false};
  const uint32_t idle = table.state_for(without_attempts);
  if (position.state != idle) {
    Draft draft(mask({idle}));
    walk(position.state, idle, draft);
    return draft;
  }
  auto& idle_mask = idle_masks_[without_attempts.context()];
  if (!idle_mask) {
    Draft draft = nothing();
    walk(idle, 0, draft);
    idle_mask = draft.mask();
  }
  return Draft(idle_mask);
}

// `draft` holds the bans of `reference` (0: none). Where the two states meet, a subtree is skipped.
void Bans::walk(uint32_t state, uint32_t reference, Draft& draft) {
  auto& table = vocabulary_.table();
  std::vector<std::pair<uint32_t, uint32_t>> path{{state, reference}};
  for (size_t at = 0; at + 1 < nodes_.size();) {
    const Node& node = nodes_[at];
    const auto set_subtree = [&](bool banned) {
      const uint32_t end = nodes_[node.after_subtree].first_token;
      for (uint32_t rank = node.first_token; rank < end; ++rank) draft.set(sorted_[rank], banned);
    };
    auto [ours, theirs] = path[node.depth];
    Hits our_hits, their_hits;
    ours = table.move(ours, node.char_class, our_hits);
    if (bans(our_hits)) {
      set_subtree(true);
      at = node.after_subtree;
      continue;
    }
    if (theirs) theirs = table.move(theirs, node.char_class, their_hits);
    if (bans(their_hits)) {
      set_subtree(false);
      theirs = 0;
    }
    if (ours == theirs) {
      at = node.after_subtree;
      continue;
    }
    for (uint32_t rank = node.first_token; as_last_ && rank < nodes_[at + 1].first_token; ++rank) {
      draft.set(sorted_[rank], bans(table.hits_at_end(ours)));
    }
    path.resize(node.depth + 1);
    path.emplace_back(ours, theirs);
    ++at;
  }
}

}  // namespace toxcls
