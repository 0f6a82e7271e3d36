// A decoder's tokens as one classifier reads them. They are made once, and shared by every decode.
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/word.h"
#include "text/utf8_scalar.h"

namespace toxcls {

class TokenTexts {
 public:
  // Half a cache line, so that the usual candidate costs one look-up and no reading of its characters.
  struct alignas(32) Token {
    static constexpr size_t kMostPieces = 5;
    uint32_t start = 0, size = 0;  // of its bytes
    Word::Closing closing = {};    // of the word before it, before it adds anything of its own
    bool is_cut = false;           // `pieces` has all that it writes after a closed word
    uint8_t count = 0;
    Piece pieces[kMostPieces] = {};
  };

  TokenTexts(const std::vector<std::string_view>& texts, std::shared_ptr<const PieceTable> given)
      : table(std::move(given)), tokens_(texts.size() + 1) {
    std::vector<Piece> pieces;
    PieceCollector collector{{}, *table, pieces};
    for (size_t id = 0; id < texts.size(); ++id) {
      const std::string_view text = texts[id];
      Token& token = tokens_[id];
      if (bytes_.size() + text.size() > UINT32_MAX) throw std::invalid_argument("the tokens are too long");
      token.start = static_cast<uint32_t>(bytes_.size()), token.size = static_cast<uint32_t>(text.size());
      bytes_ += text;
      const auto* at = reinterpret_cast<const uint8_t*>(text.data());
      const char32_t first = text.empty() ? kInvalid : next_character(at, at + text.size());
      if (first != kInvalid) token.closing = Word::closing_of(first);

      Word word;
      PartialCharacter character;
      pieces.clear();
      write(token, word, character, collector);
      word.close(*table, collector);
      if ((token.is_cut = pieces.size() <= Token::kMostPieces)) {
        token.count = static_cast<uint8_t>(std::copy(pieces.begin(), pieces.end(), token.pieces) - token.pieces);
      }
    }
  }

  // A model may have more tokens than its tokenizer. They write nothing.
  const Token& operator[](size_t id) const { return tokens_[std::min(id, tokens_.size() - 1)]; }

  template <class Sink>
  void write(const Token& token, Word& word, PartialCharacter& character, Sink& sink) const {
    for (const uint8_t byte : std::string_view(bytes_.data() + token.start, token.size)) {
      if (character.begun() && !is_continuation(byte)) character = {}, word.add(kReplacement, *table, sink);
      const char32_t code = byte < 0x80 ? byte : character.add(byte);
      if (code != kUnfinished) word.add(code == kInvalid ? kReplacement : code, *table, sink);
    }
  }

  const std::shared_ptr<const PieceTable> table;

 private:
  LargeVector<Token> tokens_;
  std::string bytes_;
};

}  // namespace toxcls
