// What one thread searches with: the bulk scan, and then the exact search of the texts that need it.
#pragma once

#include "matcher/finder.h"
#include "matcher/scanner.h"

namespace toxcls {

// A text gets its score in `weights`, or 0 there and its occurrences in `found`; `locate` forces the latter.
class Searcher {
 public:
  Searcher(const std::shared_ptr<const Trie>& trie, size_t most_table_bytes) : scanner_(trie, most_table_bytes), finder_(*trie) {}

  template <class Texts>
  Doubts search(const Texts& texts, bool locate, float* weights, std::vector<Occurrence>& found) {
    scanner_.scan(texts, weights);
    std::u32string codes;
    Doubts doubts;
    for (size_t at = 0; at < texts.size(); ++at) {
      if (weights[at] != Scanner::kUnread && !(locate && weights[at] > 0)) continue;
      const Text text = characters_of(texts[at], codes);
      const size_t first = found.size();
      weights[at] = 0;
      finder_.collect(text, at, scanner_.sweeper.stretches(text), found);
      add_doubts(found, first, text, doubts);
    }
    return doubts;
  }

  size_t restarts() const { return scanner_.sweeper.restarts(); }

 private:
  static Text characters_of(const Text& text, std::u32string&) { return text; }
  static Text characters_of(std::string_view bytes, std::u32string& codes) { return decoded(bytes, codes); }

  Scanner scanner_;
  Finder finder_;
};

}  // namespace toxcls
