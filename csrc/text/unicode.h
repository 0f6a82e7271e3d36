// Folding of single characters, and the rules for word boundaries. Nothing here depends on a list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace toxcls {

enum class Kind : uint8_t {
  Symbol,
  Space,
  Emoji,
  Letter,
  Digit,
  Unspaced,    // a letter of a script that is written without spaces
  Hangul,      // the first consonant of a Korean syllable
  HangulTail,  // its vowel or last consonant
  Mark,
  Invisible,  // skipped
  Ornament,   // skipped, but part of the span of the word before it
};

struct Glyph {
  char32_t code;
  Kind kind;
  bool capital;  // before it was folded
};

// A string as CPython holds it: code points of 1, 2 or 4 bytes each.
struct Text {
  const void* data;
  size_t size;
  int width;

  char32_t operator[](size_t at) const {
    if (width == 1) return static_cast<const uint8_t*>(data)[at];
    if (width == 2) return static_cast<const uint16_t*>(data)[at];
    return static_cast<const uint32_t*>(data)[at];
  }
};

constexpr char32_t kReplacement = 0xFFFD, kFirstEastAsian = 0x2E80;
// Stands for the end of a text. A lone surrogate is in no entry, so it ends every word and phrase.
constexpr char32_t kEndOfText = 0xD800;

// What one character folds to: decomposed, in lower case, with one space and one apostrophe.
class Folded {
 public:
  explicit Folded(char32_t code);
  const Glyph* begin() const { return glyphs_; }
  const Glyph* end() const { return glyphs_ + size_; }

 private:
  Glyph glyphs_[18];  // the longest decomposition that Unicode allows
  size_t size_ = 0;
};

Kind kind_of(char32_t code);
uint8_t combining_class(char32_t code);
const char* unicode_version();
// Pairs of a folded character and a letter that it can pass for.
std::vector<std::pair<char32_t, char32_t>> look_alike_pairs();

inline bool is_korean(Kind kind) { return kind == Kind::Hangul || kind == Kind::HangulTail; }
inline bool is_spaced(Kind kind) { return kind == Kind::Letter || kind == Kind::Digit; }
inline bool is_word(Kind kind) { return kind >= Kind::Letter && kind <= Kind::HangulTail; }

// Below, `before` is the kind of the last base character: a mark takes its base's kind, and makes a sign of a space.
inline Kind kind_after(Kind before, Kind next) {
  return next != Kind::Mark ? next : before == Kind::Space ? Kind::Symbol : before;
}

inline bool is_skipped(Kind before, Kind next) {
  return next >= Kind::Invisible || (before == Kind::Space && next == Kind::Space);
}

enum class Boundary : uint8_t { No, Yes, Doubtful };  // a segmenter decides the doubtful ones

inline Boundary between_words(Kind before, Kind next) {
  if (before == Kind::Unspaced && next == Kind::Unspaced) return Boundary::Doubtful;
  const bool same = (is_spaced(before) && is_spaced(next)) || (is_korean(before) && is_korean(next));
  return same ? Boundary::No : Boundary::Yes;
}

inline Boundary match_start(Kind before, Kind next) {
  if (!is_word(before) || next == Kind::Emoji) return Boundary::Yes;
  if (next == Kind::Mark) return Boundary::No;
  if (!is_word(next)) return is_spaced(before) ? Boundary::No : Boundary::Yes;
  if (before == Kind::Digit && next == Kind::Hangul) return Boundary::No;  // a counter, as in 2018년
  return between_words(before, next);
}

inline Boundary match_end(Kind before, Kind next) {
  if (next == Kind::Mark) return Boundary::No;
  if (!is_word(next) || before == Kind::Emoji) return Boundary::Yes;
  if (!is_word(before)) return is_spaced(next) ? Boundary::No : Boundary::Yes;
  if (is_korean(before) && next == Kind::Hangul) return Boundary::Doubtful;  // a particle may follow
  return between_words(before, next);
}

}  // namespace toxcls
