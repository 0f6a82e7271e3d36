// What players write in place of letters, and between them. The matcher and the classifiers share it.
#pragma once

#include <string_view>

#include "text/unicode.h"

namespace toxcls {

// Unlike other invisible characters, it does not part the halves of a flag.
constexpr char32_t kWordJoiner = 0x2060;
// The Cyrillic ғ, which makers of small capitals take for an F.
constexpr char32_t kBorrowedF = 0x493;

inline bool is_in(std::u32string_view set, char32_t code) { return set.find(code) != set.npos; }

// The letter that a small capital, an enclosed letter or half a flag shows, and else 0. Folding sees to the others.
char32_t shown_letter(char32_t code);
constexpr char32_t kLastFancyLetter = 0x1F1FF;
inline bool is_half_flag(char32_t code) { return code - 0x1F1E6 < 26; }
// Of the two letters that its halves show.
bool is_real_flag(char32_t first, char32_t second);

// A game's colour code is one of these signs and one such name, or the sign, # and six hexadecimal digits.
inline bool opens_colour(char32_t code) { return code == '&' || code == U'§' || code == '^'; }
inline bool is_hexadecimal(char32_t code) { return code - U'0' < 10 || (code | 32) - U'a' < 6; }
inline bool names_colour(char32_t code) { return is_hexadecimal(code) || is_in(U"klmnorxKLMNORX", code); }

constexpr char32_t kFirstSkinTone = 0x1F3FB, kLastSkinTone = 0x1F3FF;
inline bool is_skin_tone(char32_t code) { return code >= kFirstSkinTone && code <= kLastSkinTone; }

inline bool is_east_asian(Glyph glyph) {
  return is_korean(glyph.kind) || (glyph.kind == Kind::Unspaced && glyph.code >= kFirstEastAsian);
}
// What may be put into a Chinese, Japanese or Korean word: a digit, or a sign that parts no clauses. It is folded.
inline bool is_filler(Glyph glyph) {
  if (glyph.kind != Kind::Symbol) return glyph.kind == Kind::Digit || glyph.kind == Kind::Emoji;
  return is_in(U"!#$%&*+-./=@\\^_|~§×°†※→←↑↓○●◎◆◇□■△▲☆♡", glyph.code);
}

// Follows a terminal's codes, such as ESC [ 3 1 m, so that text is read as it is shown.
class Escape {
 public:
  enum class Shown : uint8_t { Itself, Nothing, Space };
  static constexpr char32_t kStart = 0x1B;

  static bool tells_apart(char32_t code) { return code == kStart || code == '[' || is_number(code) || is_style(code); }

  Shown read(Glyph glyph) {
    const char32_t code = glyph.code;
    const Phase was = phase_;
    const bool is_inside = was >= Phase::Opened;
    phase_ = code == kStart                         ? Phase::Started
             : was == Phase::Started && code == '[' ? Phase::Opened
             : is_inside && is_number(code)         ? Phase::Numbered
                                                    : Phase::None;
    if (phase_ != Phase::None || (is_inside && is_style(code))) return Shown::Nothing;
    return was == Phase::Numbered && glyph.kind == Kind::Letter ? Shown::Space : Shown::Itself;
  }

  bool is_open() const { return phase_ != Phase::None; }
  uint32_t key() const { return static_cast<uint32_t>(phase_); }

 private:
  enum class Phase : uint8_t { None, Started, Opened, Numbered };

  static bool is_number(char32_t code) { return code - U'0' < 12 || code == '?'; }  // with : and ;
  static bool is_style(char32_t code) { return (code | 32) == 'm' || (code | 32) == 'k'; }

  Phase phase_ = Phase::None;
};

}  // namespace toxcls
