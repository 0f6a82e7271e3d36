// Turns characters into words as they arrive.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "classifier/piece_table.h"
#include "text/disguises.h"

namespace toxcls {

constexpr size_t kLongestSentence = 64;  // words; so a stream never waits longer, and no excuse reaches further back

// A whole word, folded. A sign is a word by itself, and so is a piece of a script without spaces.
struct ClosedWord {
  // Writes at most kLongestWord, and gives how many.
  size_t cut(const PieceTable& table, Piece* pieces) const {
    const size_t count = (pieces[0] = table.find(hash) * 4) ? 1 : table.cut(codes.data(), codes.size(), pieces);
    pieces[0] |= opens_sentence * kOpensSentence;
    pieces[count - 1] |= !is_given * kAsked;
    return count;
  }

  std::u32string_view codes;
  uint64_t hash;
  bool opens_sentence, is_given, is_unspaced;
};

// A `Sink` hears `appended()` for each code that it keeps, `grew()` for a character that it takes in without one,
// and `closed(word)`, which uses up the earliest codes.
class WordCutter {
 public:
  template <class Sink>
  void add(char32_t code, const PieceTable& table, Sink& sink) {
    if (code < kAscii.size()) return add(kAscii[code], code, table, sink);
    for (Glyph glyph : Folded(code)) {
      const bool is_accent = glyph.code >= 0x300 && glyph.code < 0x370;
      if (glyph.kind < Kind::Mark) {
        add(lowered(glyph), code, table, sink);
      } else if (size_ && glyph.kind != Kind::Invisible) {
        const bool is_kept = glyph.kind == Kind::Mark && (table.keeps_accents || !is_accent) && size_ < kLongestWord;
        is_kept ? append(glyph.code, sink) : sink.grew();
      }
    }
  }

  template <class Sink>
  void close(const PieceTable& table, Sink& sink) {
    while (size_ > 1 && is_unspaced()) close_piece(table, sink);
    if (size_) close_first(size_, hash_, sink);
  }

  bool is_empty() const { return !size_; }
  bool is_unspaced() const { return run_ == Run::Unspaced; }
  bool has_ended_sentence() const { return !size_ && stop_ == Stop::Ended; }
  // Whether so many more words would be read here as they are at the start of a text.
  bool has_room_for(size_t words) const { return stop_ == Stop::None && words_ + words <= kLongestSentence; }
  std::u32string_view open_letters() const { return {codes_, run_ == Run::None ? 0 : size_}; }
  bool ends_east_asian() const { return size_ && ends_east_asian_; }

  bool is_given = false;  // it lies wholly in a prompt, so the network reads it but is not asked about it

 private:
  enum class Run : uint8_t { None, Spaced, Unspaced };
  // After a mark, a sentence ends at the next space. After that of a script without spaces, also at the next letter.
  enum class Stop : uint8_t { None, Marked, Unspaced, Ended };

  static Glyph lowered(Glyph glyph) { return {glyph.code == 'I' ? U'i' : glyph.code, glyph.kind}; }
  static inline const std::array<Glyph, 128> kAscii = [] {
    std::array<Glyph, 128> glyphs{};
    for (char32_t code = 0; code < glyphs.size(); ++code) glyphs[code] = lowered(*Folded(code).begin());
    return glyphs;
  }();

  // The marks of toxcls/text/punctuation.py, as they are written.
  static Stop stop_of(char32_t code) {
    if (code < 128) return code == '.' || code == '!' || code == '?' ? Stop::Marked : Stop::None;
    const auto is_in = [&](std::u32string_view marks) { return marks.find(code) != marks.npos; };
    return is_in(U"…؟։\u037e") ? Stop::Marked : is_in(U"。｡！？।॥۔።፧။។៕᱾᱿꯫།༎") ? Stop::Unspaced : Stop::None;
  }

  template <class Sink>
  void add(Glyph glyph, char32_t written, const PieceTable& table, Sink& sink) {
    const Run run = !is_word(glyph.kind) ? Run::None : glyph.kind == Kind::Unspaced ? Run::Unspaced : Run::Spaced;
    if (run == Run::None || run != run_) {
      close(table, sink);
    } else if (run == Run::Unspaced) {
      while (size_ && (size_ == kLongestWord || !table.has(PieceTable::hashed(hash_, glyph.code)))) close_piece(table, sink);
    } else if (size_ >= 2 && glyph.code == codes_[size_ - 1] && glyph.code == codes_[size_ - 2]) {
      return sink.grew();  // however long a letter is drawn out, it counts twice
    } else if (size_ == kLongestWord) {
      close(table, sink);
    }
    run_ = run, ends_east_asian_ = is_east_asian(glyph);
    if (glyph.kind == Kind::Space) {
      if (stop_ != Stop::None || written == '\n') stop_ = Stop::Ended;
      return;
    }
    if (!size_) {
      opens_sentence_ = stop_ == Stop::Ended || (stop_ == Stop::Unspaced && run != Run::None);
      stop_ = run != Run::None ? Stop::None : std::max(stop_of(written), opens_sentence_ ? Stop::None : stop_);
    }
    append(glyph.code, sink);
  }

  template <class Sink>
  void append(char32_t code, Sink& sink) {
    codes_[size_++] = code, hash_ = PieceTable::hashed(hash_, code), is_given = false;
    sink.appended();
  }

  // Closes the longest piece that the run begins with, or else its first letter. Neither is parted from its marks.
  template <class Sink>
  void close_piece(const PieceTable& table, Sink& sink) {
    size_t length = 0;
    uint64_t found = 0, hash = PieceTable::kAtStart;
    for (size_t at = 1; at <= size_; ++at) {
      hash = PieceTable::hashed(hash, codes_[at - 1]);
      if ((at == size_ || kind_of(codes_[at]) != Kind::Mark) && (!length || table.find(hash))) length = at, found = hash;
    }
    close_first(length, found, sink);
  }

  template <class Sink>
  void close_first(size_t length, uint64_t hash, Sink& sink) {
    const bool opens = opens_sentence_ || words_ == kLongestSentence;
    sink.closed(ClosedWord{{codes_, length}, hash, opens, is_given, is_unspaced()});
    words_ = opens ? 1 : words_ + 1, opens_sentence_ = false, hash_ = PieceTable::kAtStart;
    size_ -= static_cast<uint32_t>(length), is_given &= size_ > 0;
    for (size_t at = 0; at < size_; ++at) hash_ = PieceTable::hashed(hash_, codes_[at] = codes_[at + length]);
  }

  Run run_ = Run::None;
  Stop stop_ = Stop::None;
  bool opens_sentence_ = false, ends_east_asian_ = false;
  uint32_t size_ = 0, words_ = 0;
  uint64_t hash_ = PieceTable::kAtStart;
  char32_t codes_[kLongestWord] = {};
};

// The base of a sink that does not care where its words lie.
struct PlacelessSink {
  void appended() {}
  void grew() {}
};

struct PieceCollector : PlacelessSink {
  void closed(const ClosedWord& word) {
    Piece own[kLongestWord];
    const size_t count = word.cut(table, own);
    for (size_t at = 0; at < count; ++at) pieces.push_back(own[at]);
  }

  const PieceTable& table;
  std::vector<Piece>& pieces;
};

}  // namespace toxcls
