// Turns characters into words as they arrive. Whole texts and a decoder's tokens go through this alone, so they agree.
#pragma once

#include <array>

#include "classifier/piece_table.h"
#include "text/unicode.h"

namespace toxcls {

// The word that is being written, folded. A sign, or a letter of a script without spaces, is a word by itself.
// A `Sink` hears of each word by `began()`, then `grew()` for each of its characters, then `closed(word)`.
class Word {
 public:
  template <class Sink>
  void add(char32_t code, bool keeps_accents, Sink& sink) {
    if (code < kAscii.size()) return add(kAscii[code], sink);
    for (Glyph glyph : Folded(code)) {
      const bool is_accent = glyph.code >= 0x300 && glyph.code < 0x370;
      if (glyph.kind < Kind::Mark) {
        add(lowered(glyph), sink);
      } else if (size_ && glyph.kind != Kind::Invisible) {
        if (glyph.kind == Kind::Mark && (keeps_accents || !is_accent) && size_ < kLongestWord) append(glyph.code);
        sink.grew();
      }
    }
  }

  template <class Sink>
  void close(Sink& sink) {
    if (size_) sink.closed(*this);
    size_ = 0, hash_ = PieceTable::kAtStart, is_given = false;
  }

  // Writes at most kLongestWord, and gives how many.
  size_t cut(const PieceTable& table, Piece* pieces) const {
    const size_t count = (pieces[0] = table.find(hash_) * 2) ? 1 : table.cut(codes_, size_, pieces);
    pieces[count - 1] |= !is_given;
    return count;
  }

  std::u32string spelling() const { return {codes_, size_}; }
  static bool is_closed_by(char32_t code) {
    const Kind kind = Folded(code).begin()->kind;
    return kind < Kind::Mark && !joins(kind);
  }

  bool is_given = false;  // it lies wholly in a prompt, so the network reads it but is not asked about it

 private:
  static Glyph lowered(Glyph glyph) { return {glyph.code == 'I' ? U'i' : glyph.code, glyph.kind}; }
  static bool joins(Kind kind) { return is_spaced(kind) || is_korean(kind); }
  static inline const std::array<Glyph, 128> kAscii = [] {
    std::array<Glyph, 128> glyphs{};
    for (char32_t code = 0; code < glyphs.size(); ++code) glyphs[code] = lowered(*Folded(code).begin());
    return glyphs;
  }();

  template <class Sink>
  void add(Glyph glyph, Sink& sink) {
    const bool joining = joins(glyph.kind);
    // However long a letter is drawn out, it counts twice.
    if (joining && joining_ && size_ >= 2 && glyph.code == codes_[size_ - 1] && glyph.code == codes_[size_ - 2]) {
      return sink.grew();
    }
    if (!joining || !joining_ || size_ == kLongestWord) close(sink);
    if (glyph.kind == Kind::Space) return;
    if (!size_) sink.began();
    joining_ = joining;
    append(glyph.code);
    sink.grew();
  }

  void append(char32_t code) { codes_[size_++] = code, hash_ = PieceTable::hashed(hash_, code), is_given = false; }

  bool joining_ = false;
  uint32_t size_ = 0;
  uint64_t hash_ = PieceTable::kAtStart;
  char32_t codes_[kLongestWord] = {};
};

// The base of a sink that does not care where its words lie.
struct PlacelessSink {
  void began() {}
  void grew() {}
};

struct PieceCollector : PlacelessSink {
  void closed(const Word& word) {
    Piece own[kLongestWord];
    const size_t count = word.cut(table, own);
    for (size_t at = 0; at < count; ++at) pieces.push_back(own[at]);
  }

  const PieceTable& table;
  std::vector<Piece>& pieces;
};

}  // namespace toxcls
