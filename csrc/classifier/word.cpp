#include "classifier/word.h"

namespace toxcls {

std::u32string Word::undisguised(const Text& text, const PieceTable& table) {
  Rewriting sink;
  Word word;
  for (; sink.at < text.size; ++sink.at) sink.codes += text[sink.at], word.add(text[sink.at], table, sink);
  word.close(table, sink);

  // The cutter folds bold and circled letters and skips what is invisible, but a tokenizer may do neither.
  bool is_in_word = false;
  for (char32_t& code : sink.codes) {
    const Folded folded(code);
    const Glyph glyph = *folded.begin();
    if (glyph.kind == Kind::Invisible) {
      if (is_in_word) code = kWordJoiner;
      continue;
    }
    is_in_word = folded.end() - folded.begin() == 1 && glyph.kind == Kind::Letter && glyph.code < 128;
    const bool is_ordinary = code <= 0xFF || (code >= U'Ⅰ' && code <= U'ⅿ');
    if (is_in_word && !is_ordinary) code = glyph.capital ? glyph.code & ~32u : glyph.code | 32u;
  }
  return std::move(sink.codes);
}

}  // namespace toxcls
