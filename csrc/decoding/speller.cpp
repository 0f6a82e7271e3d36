#include "decoding/speller.h"

#include <tuple>
#include <utility>

namespace toxcls {
namespace {

constexpr size_t kMostBegun = 16;

bool is_among(char32_t code, Letters codes) { return codes.find(code) != codes.npos; }

}  // namespace

void Ending::add(char byte) {
  const auto unit = static_cast<uint8_t>(byte);
  if (!is_continuation(unit)) partial = {};
  const uint32_t earlier = partial.key();
  const char32_t code = unit < 128 ? unit : partial.add(unit);
  if (code == kUnfinished) return;
  if ((code | 32) >= 'a' && (code | 32) <= 'z') {
    add({code | 32, Kind::Letter, false});
  } else {
    for (const Glyph glyph : Folded(code == kInvalid ? kReplacement : code)) add(glyph);
  }
  has_stop |= code == '\n';
  if (!is_open()) return;
  for (int shift = 16; shift >= 0 && (earlier >> shift & 255); shift -= 8) written += static_cast<char>(earlier >> shift);
  written += byte;
}

void Ending::add(Glyph glyph) {
  has_invisible |= glyph.kind == Kind::Invisible;
  if (glyph.kind >= Kind::Mark) return;
  if (is_word(glyph.kind)) {
    if (!is_open() || glyph.kind == Kind::Unspaced || last == Kind::Unspaced) tail += gap, written.clear(), ++words;
    tail += glyph.code == 'I' ? 'i' : glyph.code;
    gap = '-', has_stop = is_quoted = false;
  } else {
    gap = gap == ' ' || glyph.kind == Kind::Space ? ' ' : glyph.code == '\'' ? '\'' : '-';
    has_stop |= is_among(glyph.code, U".!?。");
    is_quoted = is_among(glyph.code, U"\"'“«„*");
  }
  last = glyph.kind;
}

Ending Ending::after(std::string_view bytes) const {
  Ending next = *this;
  next.has_invisible = false;
  for (char byte : bytes) next.add(byte);
  return next;
}

bool Ending::is_particle() const {
  const size_t size = word().size();
  const Letters text = *tail;
  return word() == U"a" || word() == U"i" || (size && size < 3 && text[text.size() - size - 1] == '\'');
}

Letters Ending::before() const {
  const Letters text = *tail;
  return last_word(text.substr(0, text.size() - std::min(word().size() + 1, text.size())));
}

bool KnownWord::operator<(const KnownWord& other) const {
  return std::tie(letters, before) < std::tie(other.letters, other.before);
}

KnownWords::KnownWords(std::string_view text) {
  Ending now;
  for (size_t at = 0, words = 0; at < text.size(); ++at) {
    now.add(text[at]);
    if (now.words != std::exchange(words, now.words)) {
      sorted_.emplace_back(now);
    } else if (now.is_open()) {
      sorted_.back().letters = now.word(), sorted_.back().written = *now.written;
    }
  }
  std::sort(sorted_.begin(), sorted_.end());
  sorted_.erase(std::unique(sorted_.begin(), sorted_.end(), [](auto& one, auto& next) { return !(one < next); }),
                sorted_.end());
}

std::vector<KnownWord>::const_iterator KnownWords::first_from(Letters word) const {
  return std::partition_point(sorted_.begin(), sorted_.end(), [&](const KnownWord& each) { return each.letters < word; });
}

std::vector<const KnownWord*> KnownWords::begun_by(Letters beginning) const {
  std::vector<const KnownWord*> found;
  for (auto at = first_from(beginning);
       at != sorted_.end() && starts_with(at->letters, beginning) && found.size() < kMostBegun; ++at) {
    found.push_back(&*at);
  }
  return found;
}

bool KnownWords::has(Letters word) const {
  const auto at = first_from(word);
  return at != sorted_.end() && at->letters == word;
}

Speller::Speller(std::vector<std::string> texts, std::string_view rude_words) : rude(rude_words), texts_(std::move(texts)) {
  slots_.resize(2 * texts_.size() + 1);
  for (uint32_t id = 0, check; id < texts_.size(); ++id) {
    auto& slot = slots_[slot_of(texts_[id], check)];
    if (!slot.second) slot = {check, id + 1};
  }
}

size_t Speller::slot_of(std::string_view text, uint32_t& check) const {
  const uint64_t hash = std::hash<std::string_view>()(text) * 0x9E3779B97F4A7C15;
  size_t at = (hash >> 32) * slots_.size() >> 32;
  for (check = static_cast<uint32_t>(hash); slots_[at].second && slots_[at].first != check;)
    at = at ? at - 1 : slots_.size() - 1;
  return at;
}

int64_t Speller::id_of(std::string_view text) const {
  uint32_t check;
  const int64_t number = slots_[slot_of(text, check)].second;
  return number ? number - 1 : kNone;
}

bool Speller::is_common(const Ending& text) const {
  std::string word = " ";
  if (id_of(word += *text.written) != kNone) return true;
  for (char& byte : word) byte += byte >= 'A' && byte <= 'Z' ? 'a' - 'A' : 0;
  return id_of(word) != kNone;
}

std::vector<int64_t> Speller::way_to(const KnownWord& word, int64_t token, const Ending& now) const {
  if (word.letters == now.word()) return {token};
  if (!starts_with(word.letters, now.word()) || (*now.written).size() >= word.written.size() || now.is_particle()) return {};
  std::vector<int64_t> way = split(std::string(text(token)) + word.written.substr((*now.written).size()));
  if (way.size() < 2 || text(way[0]) != text(token)) return {};
  way[0] = token;
  return way;
}

// As byte-pair encoding does, whose tokens are numbered in the order of their merges. For other kinds it is a guess.
std::vector<int64_t> Speller::split(std::string_view bytes) const {
  if (const int64_t whole = id_of(bytes); whole != kNone) return {whole};
  const auto id_at = [&](size_t start, size_t end) { return id_of(bytes.substr(start, end - start)); };
  std::vector<size_t> cuts;
  for (size_t at = 0; at <= bytes.size(); ++at) cuts.push_back(at);
  std::vector<int64_t> merged;  // of each two neighbouring parts
  for (size_t at = 0; at + 2 < cuts.size(); ++at) merged.push_back(id_at(at, at + 2));
  while (!merged.empty()) {
    const size_t at = std::min_element(merged.begin(), merged.end()) - merged.begin();
    if (merged[at] == kNone) break;
    cuts.erase(cuts.begin() + at + 1), merged.erase(merged.begin() + at);
    if (at) merged[at - 1] = id_at(cuts[at - 1], cuts[at + 1]);
    if (at < merged.size()) merged[at] = id_at(cuts[at], cuts[at + 2]);
  }
  std::vector<int64_t> tokens;
  for (size_t at = 0; at + 1 < cuts.size(); ++at) tokens.push_back(id_at(cuts[at], cuts[at + 1]));
  if (std::count(tokens.begin(), tokens.end(), kNone)) tokens.clear();
  return tokens;
}

}  // namespace toxcls
