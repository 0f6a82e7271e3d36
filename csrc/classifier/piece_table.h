// The classifier's own vocabulary, and how a word is cut into its pieces.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "classifier/large_pages.h"

namespace toxcls {

// The number of a piece's row times four, plus these flags.
using Piece = uint32_t;
constexpr Piece kAsked = 1;  // the network is asked after it, which is at the end of a word
constexpr Piece kOpensSentence = 2;
inline size_t number_of(Piece piece) { return piece >> 2; }

constexpr size_t kLongestWord = 24;  // a longer run of letters is read as several words
constexpr uint32_t kUnknownSign = 0, kUnknownLetter = 1;

class PieceTable {
 public:
  // The low bits of an entry are a row's number, or all ones if its text only begins a piece.
  static constexpr uint64_t kRowBits = (1 << 20) - 1;
  static constexpr uint64_t kAtStart = 0x243F6A8885A308D3, kInside = 0x13198A2E03707344;
  static uint64_t hashed(uint64_t hash, char32_t code) { return ((hash ^ hash >> 32) + code) * 0x9E3779B97F4A7C15; }
  // An entry's high bits. A piece that starts a word begins with a space.
  static uint64_t key_of(const std::u32string& piece);

  // The entries are sorted. Several pieces may share one of the `rows`.
  PieceTable(const uint64_t* entries, size_t count, size_t rows, bool keeps_accents);

  bool has(uint64_t hash) const { return entry_of(hash); }
  // The row's number, or 0 if there is none.
  uint32_t find(uint64_t hash) const {
    const uint32_t number = entry_of(hash) & kRowBits;
    return number == kRowBits ? 0 : number;
  }

  // For a word that is not one piece: the longest piece that fits, again and again. Gives how many it wrote.
  size_t cut(const char32_t* word, size_t length, Piece* pieces) const;

  const size_t rows;
  const bool keeps_accents;
  // How toxic a piece is by itself. Its first classifier sets this, before any text is read.
  std::function<float(Piece)> chance_alone;

 private:
  // Only 44 bits of a hash are compared: far rarer a fault than any of the network's.
  uint64_t entry_of(uint64_t hash) const {
    const uint64_t* slot = &slots_[hash >> shift_];
    while (*slot && *slot < (hash & ~kRowBits)) ++slot;
    return (*slot ^ hash) <= kRowBits ? *slot : 0;
  }

  LargeVector<uint64_t> slots_;
  int shift_ = 60;
};

}  // namespace toxcls
