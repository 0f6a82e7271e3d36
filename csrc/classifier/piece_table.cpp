#include "classifier/piece_table.h"

#include <algorithm>
#include <stdexcept>

#include "text/unicode.h"

namespace toxcls {

uint64_t PieceTable::key_of(const std::u32string& piece) {
  const bool starts = !piece.empty() && piece[0] == ' ';
  uint64_t hash = starts ? kAtStart : kInside;
  for (size_t at = starts; at < piece.size(); ++at) hash = hashed(hash, piece[at]);
  return hash & ~kRowBits;
}

PieceTable::PieceTable(const uint64_t* entries, size_t count, size_t rows, bool keeps_accents)
    : rows(rows), keeps_accents(keeps_accents) {
  constexpr size_t kFarthest = 1000;  // from its own slot; true hashes stay within a few dozen
  if (rows <= kUnknownLetter || rows > kRowBits) throw std::invalid_argument("there must be 2 to 1,048,575 rows");
  while (uint64_t{1} << (64 - shift_) < count * 3 / 2) --shift_;
  slots_.resize((size_t{1} << (64 - shift_)) + kFarthest + 1);
  // Sorted entries fill the table from end to end, which takes a fraction of the time of inserting them at random.
  for (size_t at = 0, next = 0; at < count; ++at) {
    const uint64_t entry = entries[at], number = entry & kRowBits;
    next = std::max<size_t>(next, entry >> shift_);
    const bool is_in_order = entry > (at ? entries[at - 1] | kRowBits : 0) && next - (entry >> shift_) <= kFarthest;
    if (!is_in_order || (number >= rows && number != kRowBits)) throw std::invalid_argument("its pieces are disordered");
    slots_[next++] = entry;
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
    pieces[count++] = number * 4;
    start = last + 1;
  }
  return count;
}

}  // namespace toxcls
