// The classifier's own vocabulary, and how a word is cut into its pieces.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "classifier/large_pages.h"

namespace toxcls {

// A piece's number times two, plus one if the network is to be asked after it, which is at the end of a word.
using Piece = uint32_t;
inline size_t number_of(Piece piece) { return piece >> 1; }
inline bool is_asked(Piece piece) { return piece & 1; }

constexpr size_t kLongestWord = 24;  // a longer run of letters is read as several words
constexpr uint32_t kUnknownSign = 0, kUnknownLetter = 1;

class PieceTable {
 public:
  static constexpr size_t kMostPieces = 65535;
  static constexpr uint64_t kAtStart = 0x243F6A8885A308D3, kInside = 0x13198A2E03707344;
  static uint64_t hashed(uint64_t hash, char32_t code) { return ((hash ^ hash >> 32) + code) * 0x9E3779B97F4A7C15; }

  // A piece that starts a word begins with a space. The first two stand for unknown characters.
  PieceTable(const std::vector<std::u32string>& pieces, bool keeps_accents);

  // 0 if there is none. Only 48 bits of a hash are compared: far rarer a fault than any of the network's.
  uint32_t find(uint64_t hash) const {
    for (size_t at = hash >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
      if (!slots_[at] || (slots_[at] ^ hash) <= kMostPieces) return slots_[at] & kMostPieces;
    }
  }

  // For a word that is not one piece: the longest piece that fits, again and again. Gives how many it wrote.
  size_t cut(const char32_t* word, size_t length, Piece* pieces) const;

  const size_t size;
  const bool keeps_accents;

 private:
  LargeVector<uint64_t> slots_;
  int shift_ = 60;
};

}  // namespace toxcls
