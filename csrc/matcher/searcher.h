// What one thread searches with: the bulk scan, and then the exact search of the texts that need it.
#pragma once

#include "matcher/finder.h"
#include "matcher/scanner.h"

namespace toxcls {

class Searcher {
 public:
  Searcher(const std::shared_ptr<const Trie>& trie, size_t most_table_bytes)
      : scanner_(trie, most_table_bytes), finder_(*trie) {}

  // A text gets its score in `weights`, or 0 there and its occurrences in `found`; `locate` forces the latter.
  Doubts search(const std::vector<Text>& texts, bool locate, float* weights, std::vector<Occurrence>& found) {
    scanner_.scan(texts.data(), texts.size(), weights);
    for (size_t at = 0; at < texts.size(); ++at) {
      if (weights[at] == Scanner::kUnread || (locate && weights[at] > 0)) {
        weights[at] = 0;
        finder_.collect(texts[at], at, scanner_.stretches(texts[at]), found);
      }
    }
    return doubts_about(found, texts.data());
  }

  size_t restarts() const { return scanner_.restarts(); }

 private:
  Scanner scanner_;
  Finder finder_;
};

}  // namespace toxcls
