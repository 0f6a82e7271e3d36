#include "matcher/typing.h"

#include <algorithm>
#include <string_view>

namespace toxcls {
namespace {

using namespace std::string_view_literals;

constexpr auto kMarkup = U"*~"sv, kDots = U".-_\u00B7\u2022"sv, kVowels = U"aeiIouy"sv;
constexpr auto kAnyMasks = U"*#"sv, kVowelMasks = U"@_-"sv;
constexpr size_t kShortestBroken = 3, kShortestLoose = 4;

bool is_tight_gap(Glyph glyph) { return is_in(kMarkup, glyph.code) || is_in(kDots, glyph.code); }
bool is_gap(Glyph glyph) { return glyph.kind == Kind::Space || is_tight_gap(glyph); }
bool is_small_letter(Glyph glyph) { return glyph.kind == Kind::Letter && !glyph.capital; }
bool is_fancy_sign(Glyph glyph) { return glyph.kind != Kind::Letter && shown_letter(glyph.code); }

// Any other letter is a word by itself in some language.
bool is_consonant(Glyph glyph) { return glyph.kind == Kind::Letter && glyph.code < 128 && !is_in(kVowels, glyph.code); }

}  // namespace

bool is_telling(char32_t code) { return code < 128 || code == kWordJoiner || is_in(kDots, code) || shown_letter(code) || is_filler({code, Kind::Symbol, false}); }

bool Shape::shows(Glyph& glyph, bool look_alikes) {
  const char32_t first = half_flag_ ? U'a' + half_flag_ - 1 : 0;
  if (glyph.code != kWordJoiner) half_flag_ = 0;
  if (glyph.kind >= Kind::Invisible) return true;
  const Escape::Shown shown = escape_.read(glyph);
  if (shown == Escape::Shown::Space) glyph = {U' ', Kind::Space, false};
  if (look_alikes && is_half_flag(glyph.code)) {
    const char32_t letter = shown_letter(glyph.code);
    if (first && is_real_flag(first, letter)) glyph.kind = Kind::Emoji;
    if (!first) half_flag_ = static_cast<uint8_t>(letter - U'a' + 1);
  }
  return shown != Escape::Shown::Nothing;
}

Cut Shape::cut_before(Glyph glyph) const {
  if (!in_word() || !is_spaced(glyph.kind)) return Cut::No;
  if ((glyph.kind == Kind::Digit) != (last_ == Last::Digit)) return Cut::Yes;
  return !glyph.capital ? Cut::No : last_ == Last::Lower ? Cut::Yes : Cut::BeforeLowerCase;
}

Shape Shape::with_part_closed() const {
  const int oddness = last_ == Last::Digit || part_size_ == 2 ? 3 : part_size_ == 1 ? 4 : 1;
  Shape closed = *this;
  closed.oddness_ = static_cast<uint8_t>(std::min<int>(oddness_ + oddness, kCode));
  closed.part_size_ = 0;
  return closed;
}

Shape Shape::after(Glyph glyph) const {
  if (glyph.kind == Kind::Mark) return *this;
  Shape next = after_colour(glyph);
  if (next.colour_ >= Colour::Hexadecimal) return next;
  if (!is_spaced(glyph.kind)) {
    const bool base64_goes_on = is_in(U"+/", glyph.code) && (in_word() ? with_part_closed() : *this).oddness_ == kCode;
    next.oddness_ = base64_goes_on ? kCode : 0;
    next.part_size_ = 0;
    next.last_ = glyph.code == U'*' ? Last::Star : is_fancy_sign(glyph) ? Last::FancySign : Last::Other;
  } else {
    if (cut_before(glyph) == Cut::Yes) {
      next = next.with_part_closed();
    } else if (last_ == Last::Capital && part_size_ > 1 && is_small_letter(glyph)) {  // the last capital began a part
      --next.part_size_;
      next = next.with_part_closed();
      next.part_size_ = 1;
    }
    next.last_ = glyph.kind == Kind::Digit ? Last::Digit : glyph.capital ? Last::Capital : Last::Lower;
    const int longest = next.last_ == Last::Capital ? 4 : next.last_ == Last::Lower ? 3 : 1;
    next.part_size_ = static_cast<uint8_t>(std::min(next.part_size_ + 1, longest));
  }
  next.link_ = link_after(glyph);
  next.lone_ = lone_after(glyph);
  if (next.link_ == Link::Inside) next.oddness_ = 0;  // it no longer matters, and would only multiply the states
  return next;
}

Shape Shape::bare() const {
  Shape bare = *this;
  bare.last_ = in_word() ? Last::Lower : last_ == Last::Star ? Last::Other : last_;
  bare.link_ = Link::None, bare.lone_ = Lone::None, bare.oddness_ = 0;
  if (!is_in_colour()) bare.part_size_ = 0;
  return bare;
}

// A code leaves no trace on the word, but for the number of its digits while they are counted.
Shape Shape::after_colour(Glyph glyph) const {
  constexpr uint8_t kDigits = 6;
  Shape next = *this;
  next.colour_ = opens_colour(glyph.code) && link_ != Link::Inside ? Colour::Opened : Colour::None;
  if (colour_ == Colour::Opened && (names_colour(glyph.code) || glyph.code == U'#')) {
    next.colour_ = glyph.code == U'#' ? Colour::Hexadecimal : Colour::Named;
  } else if (colour_ == Colour::Hexadecimal) {
    if (is_hexadecimal(glyph.code)) next.colour_ = part_size_ + 1 == kDigits ? Colour::Named : colour_;
    next.part_size_ = next.colour_ == colour_ ? part_size_ + 1 : 0;
  }
  next.colour_is_inside_ = next.colour_ != Colour::None && (colour_is_inside_ || in_word());
  return next;
}

Shape::Link Shape::link_after(Glyph glyph) const {
  const char32_t code = glyph.code;
  if (link_ == Link::Inside) {
    const bool goes_on = is_spaced(glyph.kind) || (code > U' ' && code < 127 && !is_in(U"\"<>)]", code));
    return goes_on ? Link::Inside : Link::None;
  }
  if (is_spaced(glyph.kind)) {
    if (code == U'w' && link_ < Link::Www) return static_cast<Link>(static_cast<int>(link_) + 1);
    return link_ == Link::Dot || link_ == Link::Domain ? Link::Domain : Link::Word;
  }
  if (code == U'.' && in_word()) return link_ == Link::Www ? Link::Inside : Link::Dot;
  if (code == U':' && in_word()) return Link::Colon;
  if (code == U'/' && link_ == Link::Colon) return Link::Slash;
  const bool path_may_start = link_ == Link::Slash || (link_ == Link::Domain && is_lower_case());
  return code == U'/' && path_may_start ? Link::Inside : Link::None;
}

Shape::Lone Shape::lone_after(Glyph glyph) const {
  if (glyph.kind == Kind::Letter && !in_word() && lone_ != Lone::Apostrophe) {
    return lone_ == Lone::Passed || is_consonant(glyph) ? Lone::Letter : Lone::None;
  }
  if (glyph.code == U'\'' && in_word()) return Lone::Apostrophe;
  return is_gap(glyph) && lone_ >= Lone::Letter ? Lone::Passed : Lone::None;
}

Wait wait_after(Wait wait, const Place& place) {
  const Glyph glyph = place.glyph;
  if (glyph.kind == Kind::Mark) return wait;
  const bool word_goes_on = is_spaced(glyph.kind) || glyph.code == U'\'';
  switch (wait) {
    case Wait::Over:
    case Wait::Dropped:
      return wait;
    case Wait::Capital:
      return Wait::LowerCase;
    case Wait::LowerCase:
      return is_small_letter(glyph) ? Wait::WordEnd : Wait::Dropped;
    case Wait::WordEnd:
      if (is_spaced(glyph.kind)) return place.shape.is_code() ? Wait::Dropped : wait;
      return place.shape.would_end_as_code() ? Wait::Dropped : Wait::Over;
    case Wait::TightGap:
    case Wait::WideGap:
    case Wait::NextGap:
      if (wait == Wait::TightGap ? is_tight_gap(glyph) : is_gap(glyph)) return wait;
      if (glyph.kind != Kind::Letter) return Wait::Over;
      return wait == Wait::NextGap || is_consonant(glyph) ? Wait::Consonant : Wait::Vowel;
    case Wait::Vowel:
      return is_gap(glyph) ? Wait::NextGap : Wait::Over;
    case Wait::Consonant:
      return word_goes_on ? Wait::Over : Wait::Dropped;
  }
  return wait;
}

Trail Trail::starting(const Place& place, bool inside_word) {
  if (place.shape.is_code()) return {};
  if (inside_word) return Trail(kStart | kJoined);
  if (is_fancy_sign(place.glyph) && (place.shape.in_word() || place.shape.follows_fancy_sign())) return {};
  if (place.shape.follows_leading_colour() && place.starts == Boundary::No) return Trail(kStart | kDisguised | kBroken);
  if (place.starts == Boundary::No) {
    return Trail(kStart | kJoined | kPart | (place.cut == Cut::BeforeLowerCase ? kNeedsLowerCase : 0u));
  }
  const uint32_t after_letter = place.shape.follows_lone_letter() ? kAfterLoneLetter : 0u;
  return Trail(kStart | after_letter | (place.shape.follows_star() ? kAfterStar : 0u));
}

uint32_t Trail::flags_after(Glyph glyph) const {
  const uint32_t bits = bits_ & ~(kPhase | kHalfFlag);
  if (is_half_flag(glyph.code) && glyph.kind == Kind::Emoji) return bits | kFlag;
  return bits | (has(kHalfFlag) ? kNoFlag : 0u) | (is_half_flag(glyph.code) ? kHalfFlag : 0u);
}

std::optional<Trail> Trail::along(Way way, char32_t label, Glyph glyph, bool english) const {
  const uint32_t now = phase();
  if ((now >= kTag && now <= kBar) || now == kReadLast || (glyph.kind == Kind::Mark && now >= kGap)) return {};
  if (glyph.kind == Kind::Mark) return now == kStart ? then(kRead) : *this;
  if (label == U' ' || label == U'-') {  // the next word of a phrase is typed in its own way
    const bool ends_sentence = now == kGap && has(kJoined | kDotted);
    if (ends_sentence || now == kMask || now == kMasks || has(kNeedsLowerCase)) return {};
    return Trail((bits_ & ~(kPhase | kJoined | kWide | kAfterLoneLetter)) | kStart);
  }
  if (way > Way::Unspaced && now != kRead && now != kReadBang) return {};

  uint32_t bits = flags_after(glyph), next = now == kGap ? kReadAfterGap : kRead;
  if (now != kStart && now != kGap) {
    if (has(kWide) || (has(kNeedsLowerCase) && !is_small_letter(glyph))) return {};
    bits = (bits | kJoined) & ~(kNeedsLowerCase | kAfterLoneLetter | kAfterStar);
  }
  if ((is_word(glyph.kind) && glyph.kind != Kind::Digit) || is_fancy_sign(glyph)) bits |= has(kLetter) ? kLetters : kLetter;
  if (label != glyph.code) {
    bits |= kDisguised | (glyph.kind == Kind::Digit ? kDigit : glyph.kind == Kind::Symbol ? kSign : 0u);
    if (glyph.code == U'!') next = kReadBang;
  }
  if (way != Way::Own) bits |= kDisguised;
  if (way == Way::Doubled) bits |= kLoose;
  // Elsewhere a double letter makes another word, and there is no dictionary to say which.
  return Trail(bits | (way == Way::Doubled && !english ? kReadLast : next));
}

std::optional<Trail> Trail::past_accent(bool english) const {
  return has_just_read() ? std::optional(then(phase(), kDisguised | (english ? 0u : kLoose))) : std::nullopt;
}

std::optional<Trail> Trail::past_gap(Glyph glyph) const {
  if (phase() == kTag) {
    if (glyph.code == U'>') return then(kGap);
    return is_spaced(glyph.kind) || glyph.code == U'/' ? std::optional(*this) : std::nullopt;
  }
  if ((!has_just_read() && phase() != kGap) || has(kNeedsLowerCase)) return {};
  const uint32_t broken = kDisguised | kBroken;
  if (glyph.kind == Kind::Space) return has(kJoined) ? std::nullopt : std::optional(then(kGap, broken | kWide));
  if (glyph.code == U'<') return then(kTag, broken);
  if (is_in(kMarkup, glyph.code)) return then(kGap, broken);
  return is_in(kDots, glyph.code) ? std::optional(then(kGap, broken | kDotted)) : std::nullopt;
}

std::optional<Trail> Trail::past_code(const Place& place) const {
  const bool is_bar = place.glyph.code == U'|';
  if (phase() == kBar) return is_bar ? std::optional(then(kGap)) : std::nullopt;
  if (phase() != kColour) {
    const bool may_open = (has_just_read() || phase() == kGap) && !has(kNeedsLowerCase) && (is_bar || opens_colour(place.glyph.code));
    return may_open ? std::optional(then(is_bar ? kBar : kColour, kDisguised | kBroken)) : std::nullopt;
  }
  const Shape after = place.shape.after(place.glyph);
  if (after.follows_colour()) return then(kGap);
  return after.is_in_colour() ? std::optional(*this) : std::nullopt;
}

std::optional<Trail> Trail::past_filler(Glyph glyph) const {
  if ((!has_just_read() && phase() != kGap) || !is_filler(glyph)) return {};
  return then(kGap, kDisguised | kBroken);
}

std::optional<Trail> Trail::masking(Glyph glyph) const {
  const uint32_t now = phase();
  if (glyph.kind != Kind::Symbol || (now != kRead && now < kMask) || (bits_ & (kBroken | kNeedsLowerCase))) return {};
  const uint32_t next = now == kRead ? kMask : now == kMask ? kMasks : kManyMasks;
  if (is_in(kAnyMasks, glyph.code)) return then(next, kDisguised);
  return is_in(kVowelMasks, glyph.code) ? std::optional(then(kMask, kDisguised | kLoose)) : std::nullopt;
}

bool Trail::can_mask(Glyph glyph, char32_t label) {
  return is_in(kAnyMasks, glyph.code) ? kind_of(label) == Kind::Letter : is_in(kVowels, label);
}

bool Trail::is_a_word(size_t size, Glyph next) const {
  if (has(kNeedsLowerCase)) return false;
  if (!is_disguised()) return true;
  if (has(kFlag) && !(bits_ & (kHalfFlag | kNoFlag))) return false;
  // One or two last stars are Markdown's, or a footnote's. A last "!" is punctuation and not an i.
  const bool has_all_masks = phase() == kManyMasks && !is_in(kAnyMasks, next.code);
  const bool is_starred_out = has_all_masks && !(bits_ & (kLetters | kAfterStar));
  if (!has_just_read() && phase() != kReadLast && !is_starred_out) return false;
  const bool is_number_or_code = !has(kLetter) || (has(kDigit) && !(bits_ & (kLetters | kSign)));
  const bool is_loose = has(kLoose) || has(kDotted | kJoined) || has(kWide | kDigit);
  const size_t shortest = is_loose ? kShortestLoose : has(kBroken) ? kShortestBroken : 0;
  return !is_number_or_code && size >= shortest && !has(kAfterLoneLetter | kBroken);
}

Wait Trail::ending(size_t size, const Place& place, bool is_open) const {
  if (is_disguised() && !is_open && place.shape.follows_fancy_sign() && is_fancy_sign(place.glyph)) return Wait::Dropped;
  const bool is_cut = place.ends == Boundary::No && !is_open;
  if ((is_cut && (place.cut == Cut::No || !has(kJoined))) || !is_a_word(size, place.glyph)) return Wait::Dropped;
  if (is_cut || has(kPart)) {
    // Three capitals beside a number are the name of a model or a gene.
    if (size < (place.shape.is_lower_case() ? kShortestBroken : kShortestLoose)) return Wait::Dropped;
    return wait_after(is_cut && place.cut == Cut::BeforeLowerCase ? Wait::Capital : Wait::WordEnd, place);
  }
  const bool is_spelt_out = phase() == kReadAfterGap && !has(kJoined) && !is_open && place.glyph.kind != Kind::Unspaced;
  return is_spelt_out ? wait_after(has(kWide) ? Wait::WideGap : Wait::TightGap, place) : Wait::Over;
}

}  // namespace toxcls
