// The bytes of a decoder's tokens. They are read once for a tokenizer, and shared by every decode.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/word.h"
#include "text/utf8_scalar.h"

namespace toxcls {

class TokenTexts {
 public:
  // Half a cache line, so that a candidate costs one look-up.
  struct alignas(32) Token {
    static constexpr size_t kShort = 23;
    uint32_t size = 0, start = 0;  // the start of a longer one's bytes
    bool closes_word = false;      // before it adds anything of its own
    char bytes[kShort] = {};
  };

  explicit TokenTexts(const std::vector<std::string_view>& texts) : tokens_(texts.size() + 1) {
    for (size_t id = 0; id < texts.size(); ++id) {
      const std::string_view text = texts[id];
      Token& token = tokens_[id];
      if (long_.size() + text.size() > UINT32_MAX) throw std::invalid_argument("the tokens are too long");
      token.size = static_cast<uint32_t>(text.size()), token.start = static_cast<uint32_t>(long_.size());
      if (text.size() > Token::kShort) long_ += text;
      text.copy(token.bytes, Token::kShort);
      const auto* at = reinterpret_cast<const uint8_t*>(text.data());
      const char32_t first = text.empty() ? kInvalid : next_character(at, at + text.size());
      token.closes_word = first != kInvalid && Word::is_closed_by(first);
    }
  }

  // A model may have more tokens than its tokenizer. They write nothing.
  const Token& operator[](size_t id) const { return tokens_[std::min(id, tokens_.size() - 1)]; }
  std::string_view bytes_of(const Token& token) const {
    return {token.size > Token::kShort ? long_.data() + token.start : token.bytes, token.size};
  }

 private:
  std::vector<Token> tokens_;
  std::string long_;
};

}  // namespace toxcls
