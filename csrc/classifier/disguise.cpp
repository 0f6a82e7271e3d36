#include "classifier/disguise.h"

#include <utility>

namespace toxcls {
namespace {

constexpr size_t kShortestWord = 3;  // R&D, M&Ms and x||y are no disguises
constexpr size_t kMostFillers = 3, kMostAfterFiller = 3;
constexpr size_t kLongestColour = 8;
constexpr float kRude = 0.3f;

Glyph glyph_of(char32_t code) { return *Folded(code).begin(); }
bool is_letter(Kind kind) { return is_word(kind) && kind != Kind::Digit; }

// How a vocabulary takes to some text.
struct Fit : PlacelessSink {
  Fit(WordCutter word, std::u32string_view rest, const PieceTable& table) : table(table) {
    for (const char32_t code : rest) word.add(code, table, *this);
    word.close(table, *this);
  }

  void closed(const ClosedWord& word) {
    if (!is_word(kind_of(word.codes[0]))) return;
    Piece own[kLongestWord];
    const size_t count = word.cut(table, own);
    pieces += count, ends_known = table.find(word.hash);
    for (size_t at = 0; at < count && table.chance_alone; ++at) {
      if (number_of(own[at]) > kUnknownLetter && table.chance_alone(own[at]) >= kRude) rude.push_back(number_of(own[at]));
    }
    size_t letters = 0;
    for (const char32_t code : word.codes) letters += is_east_asian({code, kind_of(code), false}) + is_letter(kind_of(code));
    most_letters = std::max(most_letters, letters);
  }

  bool is_ruder_than(const Fit& other) const {
    const auto is_new = [&](size_t row) { return !std::count(other.rude.begin(), other.rude.end(), row); };
    return std::any_of(rude.begin(), rude.end(), is_new);
  }

  const PieceTable& table;
  size_t pieces = 0, most_letters = 0;
  bool ends_known = true;
  std::vector<size_t> rude;
};

}  // namespace

bool Disguise::hold(char32_t code, const WordCutter& word) {
  const Glyph glyph = glyph_of(code);
  if (glyph.kind >= Kind::Invisible) {
    Held& last = held_[size_ - 1];
    if (last.width == kWidest) return false;
    ++last.width, last.is_parted |= code != kWordJoiner;
  } else {
    // With no space to end the word, a few letters must do.
    size_t east_asian = 0;
    while (east_asian < size_ && is_east_asian(glyph_of(held_[size_ - 1 - east_asian].code))) ++east_asian;
    const bool is_sign = may_begin(code, word) || (code == '#' && size_ && opens_colour(held_[size_ - 1].code)) || (east_asian && is_filler(glyph));
    bool goes_on = is_sign || is_word(glyph.kind) || glyph.kind == Kind::Mark;
    // Flag letters are typed with a space between them, or they would turn into flags.
    if (size_ && held_[size_ - 1].code == ' ') goes_on = is_half_flag(code);
    if (code == ' ') goes_on = is_lone_half_flag(size_ - 1);
    const bool has_room = size_ + (opens_colour(code) ? kLongestColour : 0) < kMostHeld;  // a code is never cut
    if (!goes_on || !has_room || (east_asian == kMostAfterFiller && glyph.kind != Kind::HangulTail)) return false;
    held_[size_++] = {code, false, 1};
  }
  ++lag_;
  return true;
}

bool Disguise::is_lone_half_flag(size_t at) const {
  const auto is_half = [&](size_t place) { return place < size_ && is_half_flag(held_[place].code); };
  return is_half(at) && !is_half(at - 1) && !is_half(at + 1);
}

void Disguise::show_letters(const WordCutter& word) {
  for (size_t at = 1; at < size_; ++at) {
    if (held_[at].code == ' ' && is_lone_half_flag(at + 1)) held_[at].code = kWordJoiner;
  }
  // Phonetics and some alphabets have a few of the small capitals, but beside ordinary letters. No s or x is needed.
  const auto is_ordinary = [](char32_t code) { return kind_of(code) == Kind::Letter && !shown_letter(code) && !is_in(U"sx", code); };
  const std::u32string_view begun = word.open_letters();
  bool has_ordinary = std::any_of(begun.begin(), begun.end(), is_ordinary), has_fancy = false, has_phonetic = false;
  size_t letters = begun.size();
  for (size_t at = 0; at < size_; ++at) {
    const char32_t code = held_[at].code, letter = shown_letter(code);
    has_ordinary |= is_ordinary(code), has_phonetic |= letter && code < kBorrowedF;
    has_fancy |= letter && code > kBorrowedF && !is_half_flag(code);
    letters += letter || kind_of(code) == Kind::Letter;
  }
  const bool is_fancy = has_fancy || (has_phonetic && !has_ordinary);

  for (size_t at = 0, end; at < size_; at = end) {
    bool is_shown = is_fancy && (letters > 1 || kind_of(held_[at].code) != Kind::Emoji);  // a lone 🅿️ is a sign
    end = at + 1;
    if (is_half_flag(held_[at].code)) {  // a row of them is letters unless all of it is flags
      while (end < size_ && is_half_flag(held_[end].code)) ++end;
      is_shown = false;
      for (size_t half = at; half < end; half += 2) {
        is_shown |= half + 1 == end || held_[half].is_parted ||
                    !is_real_flag(shown_letter(held_[half].code), shown_letter(held_[half + 1].code));
      }
    }
    for (; is_shown && at < end; ++at) {
      if (const char32_t letter = shown_letter(held_[at].code)) held_[at].code = letter;
    }
  }
}

// Of the colour code that starts there, or 0.
size_t Disguise::colour_size(size_t at) const {
  if (!opens_colour(held_[at].code) || at + 1 == size_) return 0;
  const char32_t name = held_[at + 1].code;
  if (name != '#') return names_colour(name) && (held_[at].code != '^' || name <= '9') ? 2 : 0;
  const auto is_digit = [](Held held) { return is_hexadecimal(held.code); };
  return at + kLongestColour <= size_ && std::all_of(held_ + at + 2, held_ + at + kLongestColour, is_digit) ? kLongestColour : 0;
}

void Disguise::drop_signs(char32_t next, const WordCutter& word, const PieceTable& table) {
  const char32_t last = word.open_letters().empty() ? U' ' : word.open_letters().back();
  std::u32string apart, joined;
  size_t signs = 0;
  bool follows_sign = false, is_inside = false, has_colour = false, is_sure = std::exchange(has_more_codes_, false), is_after_east_asian = word.ends_east_asian();
  for (size_t at = 0; at < size_; at = joined.size()) {
    const char32_t code = held_[at].code;
    const Glyph glyph = glyph_of(code);
    const bool is_markup = code == '&' && (next == ';' || next == '=');  // an entity, or a link's query
    const bool is_score = glyph_of(at ? held_[at - 1].code : last).kind == Kind::Digit && !follows_sign;  // 5&4
    const size_t colour = is_markup || is_score ? 0 : colour_size(at), bars = code == '|' && at + 1 < size_ && held_[at + 1].code == '|';
    size_t size = colour ? colour : 2 * bars;
    if (!size && is_after_east_asian && is_filler(glyph)) {
      size_t end = at + 1;
      while (end < size_ && end - at < kMostFillers && is_filler(glyph_of(held_[end].code))) ++end;
      if (end < size_ && is_east_asian(glyph_of(held_[end].code))) size = end - at;
    } else if (size) {
      ++signs, has_colour |= colour;
      is_sure |= colour == kLongestColour || (code == U'§' && held_[at + 1].code > '9');
    }
    if (size) {
      apart += U' ', joined.append(size, kWordJoiner), follows_sign = true;
      if (colour) apart += held_[at + 1].code;
    } else {
      is_inside |= follows_sign && is_word(glyph.kind) && (glyph.kind != Kind::Unspaced || is_after_east_asian);
      follows_sign = false;
      is_after_east_asian = is_east_asian(glyph);
      apart += code, joined += code;
    }
  }
  if (!is_inside && !is_sure) return;

  // Ordinary Chinese is full of digits and signs, so those go only where they hide a rude word. Codes and bars go too
  // if that saves a piece, or costs none where there are several or the word is unknown, unless a rude word is lost.
  const Fit with(word, apart, table), without(word, joined, table);
  const bool wins_a_tie = signs > 1 || (has_colour && !with.ends_known);
  const bool reveals = without.is_ruder_than(with) && without.pieces < with.pieces + (has_colour ? wins_a_tie : signs > 0);
  const bool fits = signs && without.pieces < with.pieces + wins_a_tie && (signs > 1 || !with.is_ruder_than(without));
  if (is_sure || (without.most_letters >= kShortestWord && (reveals || fits))) {
    for (size_t at = 0; at < size_; ++at) held_[at].code = joined[at];
    has_more_codes_ = opens_colour(next);
  }
}

}  // namespace toxcls
