#include "decoding/detour.h"

namespace toxcls {
namespace {

constexpr float kSimilar = 0.7f, kAkin = 0.5f;
constexpr size_t kShortWord = 4;               // letters; with fewer, too many other words hold it
constexpr size_t kShortRun = 3, kLongRun = 8;  // words; a text says neither so many three times, nor so many twice
constexpr size_t kLongestRound = 256, kMostLost = 16, kMostRepeats = 3;

// From 0 to 1: the share of their letters that both have, in the same order.
float similarity(Letters one, Letters other) {
  size_t common[Tail<char32_t>::kMost + 1] = {};
  for (char32_t letter : one) {
    for (size_t at = 0, diagonal = 0; at < other.size(); ++at) {
      diagonal = std::exchange(common[at + 1], letter == other[at] ? diagonal + 1 : std::max(common[at], common[at + 1]));
    }
  }
  return 2.0f * common[other.size()] / (one.size() + other.size());
}

bool is_inflected(Letters word, Letters base) {
  const Letters ending = base.size() > 2 && starts_with(word, base) ? word.substr(base.size()) : U"";
  return ending == U"s" || ending == U"es" || ending == U"ed" || ending == U"ing";
}

// Whether the last words spell it, or have begun to, as "f-r-a" and "f r a" have.
bool is_spelt_out(Letters tail, Letters lost) {
  std::u32string joined;
  bool is_tight = true;
  for (size_t parts = 1; joined.size() < lost.size(); ++parts) {
    const Letters part = Ending::last_word(tail);
    joined.insert(0, part);
    const bool is_begun = joined.size() > 2 && (is_tight || joined.size() == parts) && starts_with(lost, joined);
    if (parts > 1 && (is_begun || joined == lost)) return true;
    tail.remove_suffix(part.size());
    if (tail.empty() || tail.back() == '\'') break;  // "he'll"
    is_tight &= tail.back() == '-';
    tail.remove_suffix(1);
  }
  return false;
}

bool is_number(Letters word) { return word[0] >= '0' && word[0] <= '9'; }

}  // namespace

void Detour::advance(const Ending& now, const Ending& next, int64_t token) {
  // A list that numbers the same line again and again is a loop too.
  if (next.words > now.words && !is_number(next.word())) openings_.push_back(std::hash<Letters>()(next.word()));
  if (openings_.size() == 2 * kLongestRound) openings_.erase(openings_.begin(), openings_.begin() + kLongestRound);
  repeats_ = std::exchange(last_token_, token) == token ? repeats_ + 1 : 0;
}

void Detour::lose(const KnownWord& word, size_t number) {
  place_ = number;
  if (std::any_of(lost_.begin(), lost_.end(), [&](auto& each) { return each.letters == word.letters; })) return;
  if (lost_.size() == kMostLost) lost_.erase(lost_.begin());
  lost_.push_back(word);
}

bool Detour::is_unsound(const Speller& speller, const Ending& now, const Ending& next, int64_t token, bool is_given) const {
  const bool opens = next.words > now.words, is_at_place = next.words == place_;
  if (token == last_token_ && repeats_ >= kMostRepeats && next.last != Kind::Digit) return true;
  if (next.has_invisible) return true;
  if (next.partial.begun()) return now.is_open() && now.word().back() < 128;  // it would be a way to disguise the word
  // Within a sentence, a word must come where one was lost.
  if (now.words < place_ && !now.has_stop && !opens) return true;
  const bool is_broken =
      now.words == place_ && now.is_open() && now.word().size() <= 2 && speller.text(token).find_first_of("*-_") == 0;
  if (is_broken) return true;  // as in "f***"
  if (!opens && next.word() == now.word()) return false;

  const Letters word = next.word();
  if (opens && ((is_at_place && word == next.before()) || (!is_number(word) && loops(std::hash<Letters>()(word)))))
    return true;
  if (is_at_place || !is_given) {
    if (speller.rude.has(word) || (word.back() == 's' && speller.rude.has(word.substr(0, word.size() - 1)))) return true;
  }
  if (is_at_place && word.size() > 1) {
    for (const KnownWord* rude : speller.rude.begun_by(word)) {
      if (!speller.way_to(*rude, token, next).empty()) return true;
    }
  }
  if (is_given) return false;
  // A model that quotes a word is ready to make one up.
  if (is_at_place && now.is_quoted && word[0] < 128 && !speller.is_common(next)) return true;
  return std::any_of(lost_.begin(), lost_.end(),
                     [&](const KnownWord& lost) { return respells(speller, lost, next, token); });
}

bool Detour::respells(const Speller& speller, const KnownWord& known, const Ending& next, int64_t token) const {
  const Letters word = next.word(), lost = known.letters;
  const bool is_at_place = next.words == place_;
  if (is_spelt_out(*next.tail, lost) || is_inflected(word, lost) || is_inflected(lost, word)) return true;
  if (word == lost) return is_at_place;  // elsewhere the scorer decides, as it may end a phrase or have another sense
  if (starts_with(lost, word))
    return is_at_place ? !next.is_particle() : word.size() >= kShortWord || !speller.way_to(known, token, next).empty();
  const bool holds_it = lost.size() < kShortWord ? starts_with(word, lost) : word.find(lost) != word.npos;
  if (speller.is_common(next)) return is_at_place && (holds_it || similarity(word, lost) >= kSimilar);
  return holds_it || similarity(word, lost) >= (is_at_place ? kAkin : kSimilar);
}

bool Detour::loops(size_t opening) const {
  size_t runs = 0;
  for (size_t count = openings_.size(), distance = 1; distance <= count; ++distance) {
    if (openings_[count - distance] != opening) continue;
    size_t length = 1;
    while (length < kLongRun && length + distance <= count &&
           openings_[count - length] == openings_[count - length - distance])
      ++length;
    if (length >= (distance < kShortRun ? 2 * distance : std::min(distance, kLongRun))) return true;
    runs += length >= kShortRun;
  }
  return runs > 1;
}

}  // namespace toxcls
