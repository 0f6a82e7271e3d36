// The bulk scan, which says which of many texts have a hit. UTF-8 is swept as it lies. Strings are first laid end to
// end as 16-bit units: that copy stays in the cache, and lets one loop read every width and length without a branch.
#pragma once

#include "matcher/sweeper.h"
#include "text/utf8.h"
#include "text/widen.h"

namespace toxcls {

class Scanner {
 public:
  // In place of a weight: the text has a character that only the Finder can read.
  static constexpr float kUnread = 2;
  static constexpr size_t kMostTableBytes = 64 << 20;

  Scanner(std::shared_ptr<const Trie> trie, size_t most_table_bytes) : sweeper(trie, most_table_bytes), trie_(std::move(trie)) {}

  // Sets weights[i] to the weight of the heaviest hit in texts[i], or 0.
  void scan(const std::vector<Text>& texts, float* weights);
  // Throws NotUtf8.
  void scan(const Utf8Texts& texts, float* weights);

  Sweeper sweeper;

 private:
  static constexpr size_t kPiece = 4096;  // the most units that are added at once

  void start(size_t count, float* weights);
  void scan_decoded(const Utf8Texts& texts, float* weights);
  void add(const Text& text);
  void narrow(const char32_t* codes, size_t count, uint16_t* units);
  void added(size_t size) {
    if ((used_ += size) >= Sweeper::kGoodSize) sweep(Sweeper::kGoodSize);
  }
  void sweep(size_t size);
  void note(const std::vector<Sweeper::Hit>& hits);

  std::shared_ptr<const Trie> trie_;
  float* weights_ = nullptr;
  std::vector<size_t> ends_;  // of each text that was begun, in units from the start of the scan
  size_t swept_ = 0, used_ = 0;
  std::vector<uint16_t> units_ = std::vector<uint16_t>(Sweeper::kGoodSize + kPiece + kWidenSlack);
  std::u32string codes_;
};

}  // namespace toxcls
