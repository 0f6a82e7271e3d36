#include "matcher/scanner.h"

#include "intrinsics.h"

namespace toxcls {

void Scanner::start(size_t count, float* weights) {
  std::fill_n(weights_ = weights, count, 0.0f);
  ends_.clear();
  swept_ = used_ = 0;
  if (codes_.size() > kPiece) codes_ = std::u32string();
  sweeper.start();
}

void Scanner::scan(const std::vector<Text>& texts, float* weights) {
  constexpr size_t kAhead = 8;
  start(texts.size(), weights);
  for (size_t at = 0; at < texts.size(); ++at) {
    if (at + kAhead < texts.size()) {
      const Text& later = texts[at + kAhead];
      prefetch(later.data, std::min<size_t>(later.size * later.width, 512));
    }
    add(texts[at]);
  }
  sweep(used_);
}

inline void Scanner::add(const Text& text) {
  ends_.push_back(swept_ + used_ + text.size + 1);
  for (size_t from = 0, count; from < text.size; from += count, added(count)) {
    count = std::min(text.size - from, kPiece);
    uint16_t* const units = &units_[used_];
    if (text.width < 4) widen(static_cast<const char*>(text.data) + from * text.width, text.width, count, units);
    if (text.width == 4) narrow(static_cast<const char32_t*>(text.data) + from, count, units);
  }
  units_[used_] = kEndOfText, added(1);
}

void Scanner::scan(const Utf8Texts& texts, float* weights) {
  const std::string_view all = texts.bytes();
  const Census census = census_of(all);
  // With thousands of characters, there would be too many states inside them.
  if (census.east_asian > all.size() / 64) return scan_decoded(texts, weights);

  // Lines are read where they lie. Other texts need a byte between them, and UTF-8 never has this one.
  constexpr char kSeparator = '\xFF';
  bool are_lines = census.newlines == texts.size();
  for (size_t at = 0; are_lines && at < texts.size(); ++at) are_lines = !texts[at].empty() && texts[at].back() == '\n';
  if (!are_lines && all.find(kSeparator) != all.npos) throw NotUtf8();
  start(texts.size(), weights);
  std::string copy;
  copy.reserve(are_lines ? 0 : all.size() + texts.size());
  for (size_t at = 0; at < texts.size(); ++at) {
    if (!are_lines) copy.append(texts[at]) += kSeparator;
    ends_.push_back(are_lines ? texts.edges[at + 1] - texts.edges[0] : copy.size());
  }
  note(are_lines ? sweeper.sweep(all, '\n') : sweeper.sweep(copy, kSeparator));

  if (texts.scripts) mark_foreign(texts, codes_);
}

void Scanner::scan_decoded(const Utf8Texts& texts, float* weights) {
  start(texts.size(), weights);
  for (size_t at = 0; at < texts.size(); ++at) {
    const Text text = decoded(texts[at], codes_);
    if (texts.scripts) texts.foreign[at] = texts.scripts->is_foreign(text);
    add(text);
  }
  sweep(used_);
}

// An emoji that the list cannot tell from others is read as one that fits into a unit.
void Scanner::narrow(const char32_t* codes, size_t count, uint16_t* units) {
  constexpr char16_t kEmoji = u'⌚';
  char32_t all = 0;
  for (size_t at = 0; at < count; ++at) units[at] = static_cast<uint16_t>(codes[at]), all |= codes[at];
  for (size_t at = 0; all > 0xFFFF && at < count; ++at) {
    if (codes[at] <= 0xFFFF) continue;
    const Glyph glyph = trie_->levelled(*Folded(codes[at]).begin());
    if (glyph.kind != Kind::Emoji || glyph.code != kEndOfText || trie_->readings(kEmoji)) weights_[ends_.size() - 1] = kUnread;
    units[at] = kEmoji;
  }
}

void Scanner::note(const std::vector<Sweeper::Hit>& hits) {
  for (const Sweeper::Hit& hit : hits) {
    if (hit.weight == Sweeper::kNotUtf8) throw NotUtf8();
    float& weight = weights_[std::upper_bound(ends_.begin(), ends_.end(), swept_ + hit.place) - ends_.begin()];
    weight = std::max(weight, hit.weight);
  }
}

void Scanner::sweep(size_t size) {
  note(sweeper.sweep(units_.data(), size));
  std::copy(units_.begin() + size, units_.begin() + used_, units_.begin());
  swept_ += size, used_ -= size;
}

}  // namespace toxcls
