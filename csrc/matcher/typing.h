// How people disguise a word, and what only looks like a disguise. docs/matching.md states the rules.
// Each class here is a small machine that reads one glyph at a time, so all of it fits into the automaton.
#pragma once

#include <optional>

#include "text/disguises.h"

namespace toxcls {

// Whether these rules tell the character from others of its kind.
bool is_telling(char32_t code);
inline bool is_accent(char32_t code) { return code >= 0x300 && code <= 0x36F; }

// Between two parts of a name, as in BigFrak99. In ABig, only the next letter will show it.
enum class Cut : uint8_t { No, Yes, BeforeLowerCase };

// What the text has just been: prose, a name in parts, a word that is spelt out, a link or a code.
class Shape {
 public:
  // False if a terminal would not show the glyph, which may also turn out to be a space or to complete a flag.
  bool shows(Glyph& glyph, bool look_alikes);
  Shape after(Glyph glyph) const;
  // Without what it knows of names, links and lone letters.
  Shape bare() const;
  Cut cut_before(Glyph glyph) const;
  bool is_code() const { return oddness_ == kCode || link_ == Link::Inside; }
  bool would_end_as_code() const { return with_part_closed().is_code(); }
  bool is_lower_case() const { return last_ == Last::Lower; }
  bool follows_colour() const { return colour_ == Colour::Named; }
  bool is_in_colour() const { return colour_ == Colour::Hexadecimal; }
  bool follows_leading_colour() const { return follows_colour() && !colour_is_inside_; }
  bool follows_fancy_sign() const { return last_ == Last::FancySign; }
  bool in_word() const { return last_ >= Last::Lower; }
  bool follows_star() const { return last_ == Last::Star; }
  bool follows_lone_letter() const { return lone_ == Lone::Passed || lone_ == Lone::Apostrophe; }

  uint32_t key() const {
    return static_cast<uint32_t>(last_) | uint32_t{colour_is_inside_} << 3 | static_cast<uint32_t>(link_) << 4 | static_cast<uint32_t>(lone_) << 8 |
           uint32_t{part_size_} << 10 | uint32_t{oddness_} << 13 | escape_.key() << 18 |
           static_cast<uint32_t>(colour_) << 20 | uint32_t{half_flag_} << 22;
  }

 private:
  enum class Last : uint8_t { Other, Star, FancySign, Lower, Capital, Digit };
  enum class Link : uint8_t { None, W, Ww, Www, Word, Dot, Domain, Colon, Slash, Inside };
  enum class Lone : uint8_t { None, Apostrophe, Letter, Passed };
  enum class Colour : uint8_t { None, Opened, Hexadecimal, Named };
  static constexpr uint8_t kCode = 16;

  Shape with_part_closed() const;
  Link link_after(Glyph glyph) const;
  Lone lone_after(Glyph glyph) const;
  Shape after_colour(Glyph glyph) const;

  Last last_ = Last::Other;
  Link link_ = Link::None;
  Lone lone_ = Lone::None;
  Colour colour_ = Colour::None;
  bool colour_is_inside_ = false;  // a word, as in drum&bass
  Escape escape_;
  uint8_t half_flag_ = 0;  // the letter of a first half, counted from 1
  uint8_t part_size_ = 0;
  uint8_t oddness_ = 0;  // grows with each part of a word, and most with short ones
};

// What the word before a place makes of the suffix in suffix.h.
enum class Context : uint8_t { None, BeforeTheWord, BeforeTheSuffix };

// The place before a glyph, as every attempt sees it.
struct Place {
  Glyph glyph;
  Boundary starts, ends;
  Cut cut;
  Shape shape;  // of the text before it
  Context context = Context::None;
};

// What a finished match still waits for: the end of the name that it is part of, or of a word that is spelt out.
enum class Wait : uint8_t { Over, Dropped, WordEnd, Capital, LowerCase, TightGap, WideGap, Vowel, NextGap, Consonant };

Wait wait_after(Wait wait, const Place& place);

// What an edge of the trie reads: the entry's next character, that of its next word, or a letter again.
enum class Way : uint8_t { Own, Unspaced, Stretched, Doubled };

// How the text spelt the way to a node of the trie. By default, it may only spell it exactly.
class Trail {
 public:
  Trail() = default;
  explicit Trail(uint32_t bits) : bits_(bits) {}
  static Trail starting(const Place& place, bool inside_word);

  uint32_t bits() const { return bits_; }
  bool is_exact() const { return bits_ == 0; }
  bool is_disguised() const { return bits_ & kDisguised; }
  bool follows_half_flag() const { return has(kHalfFlag); }

  // Each gives nothing where the glyph cannot be read in that way.
  std::optional<Trail> along(Way way, char32_t label, Glyph glyph, bool english) const;
  std::optional<Trail> past_accent(bool english) const;
  std::optional<Trail> past_gap(Glyph glyph) const;
  std::optional<Trail> past_code(const Place& place) const;  // of a colour, or for a spoiler
  std::optional<Trail> past_filler(Glyph glyph) const;
  std::optional<Trail> masking(Glyph glyph) const;
  static bool can_mask(Glyph glyph, char32_t label);

  // For an entry of `size` letters that ends before `place`. An open one needs no boundary there.
  Wait ending(size_t size, const Place& place, bool is_open) const;

 private:
  enum Phase : uint32_t {
    kStart = 1,
    kRead,  // a character of the entry
    kReadAfterGap,
    kReadBang,
    kReadLast,
    kGap,
    kTag,
    kColour,
    kBar,
    kMask,
    kMasks,
    kManyMasks,
  };
  enum Flag : uint32_t {
    kPhase = 15,
    kDisguised = 1 << 4,
    kLetter = 1 << 5,   // the text has a real letter,
    kLetters = 1 << 6,  // and a second one
    kDigit = 1 << 7,
    kSign = 1 << 8,
    kJoined = 1 << 9,  // two letters stand side by side
    kBroken = 1 << 10,
    kDotted = 1 << 11,  // broken by a sign that prose has inside words too
    kWide = 1 << 12,    // broken by a space
    kLoose = 1 << 13,   // in a way that would make everyday words of short entries
    kPart = 1 << 14,
    kNeedsLowerCase = 1 << 15,
    kAfterLoneLetter = 1 << 16,
    kAfterStar = 1 << 17,
    kFlag = 1 << 18,      // a real one,
    kHalfFlag = 1 << 19,  // a first half that was just read,
    kNoFlag = 1 << 20,    // and a half that is part of none
  };

  uint32_t phase() const { return bits_ & kPhase; }
  bool has(uint32_t flags) const { return (bits_ & flags) == flags; }
  bool has_just_read() const { return phase() == kRead || phase() == kReadAfterGap; }
  Trail then(uint32_t phase, uint32_t flags = 0) const { return Trail((bits_ & ~kPhase) | phase | flags); }
  uint32_t flags_after(Glyph glyph) const;
  bool is_a_word(size_t size, Glyph next) const;

  uint32_t bits_ = 0;
};

}  // namespace toxcls
