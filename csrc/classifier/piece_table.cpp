#include "classifier/piece_table.h"

#include <stdexcept>

#include "text/unicode.h"

namespace toxcls {

PieceTable::PieceTable(const std::vector<std::u32string>& pieces, bool keeps_accents)
    : size(pieces.size()), keeps_accents(keeps_accents) {
  if (size <= kUnknownLetter || size > kMostPieces) throw std::invalid_argument("there must be 2 to 65,535 pieces");
  while (uint64_t{1} << (64 - shift_) < 3 * size) --shift_;
  slots_.resize(size_t{1} << (64 - shift_));
  for (size_t number = kUnknownLetter + 1; number < size; ++number) {
    const std::u32string& piece = pieces[number];
    const bool starts = !piece.empty() && piece[0] == ' ';
    uint64_t hash = starts ? kAtStart : kInside;
    for (size_t at = starts; at < piece.size(); ++at) hash = hashed(hash, piece[at]);
    if (find(hash)) throw std::invalid_argument("a piece stands twice");
    size_t at = hash >> shift_;
    while (slots_[at]) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = (hash & ~uint64_t{kMostPieces}) | number;
  }
}

size_t PieceTable::cut(const char32_t* word, size_t length, Piece* pieces) const {
  size_t count = 0;
  for (size_t start = 0; start < length;) {
    uint64_t hashes[kLongestWord], hash = start ? kInside : kAtStart;
    for (size_t at = start; at < length; ++at) hashes[at] = hash = hashed(hash, word[at]);
    size_t last = length - 1;
    uint32_t number;
    while (!(number = find(hashes[last])) && last > start) --last;
    if (!number && is_word(kind_of(word[start]))) number = kUnknownLetter;
    pieces[count++] = number * 2;
    start = last + 1;
  }
  return count;
}

}  // namespace toxcls
