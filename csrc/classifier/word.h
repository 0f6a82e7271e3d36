// The word that is being written. Whole texts, streams and a decoder's tokens go through this alone, so they agree.
#pragma once

#include "classifier/disguise.h"
#include "instructions.h"

namespace toxcls {

// A `Sink` is a WordCutter's. What it hears is about the character that came `lag()` before the one being added.
class Word : private WordCutter {
 public:
  // What a text that starts with some character does to the word before it.
  enum class Closing : uint8_t { Maybe, UnlessEastAsian, Yes };

  template <class Sink>
  void add(char32_t code, const PieceTable& table, Sink& sink) {
    const bool is_plain = (code | 32) - U'a' < 26 || code == ' ';
    if (is_watchful_ || !(is_plain || (code != Escape::kStart && !Disguise::may_begin(code, *this)))) return watch(code, table, sink);
    WordCutter::add(code, table, sink);
  }

  template <class Sink>
  void close(const PieceTable& table, Sink& sink) {
    if (is_watchful_) release(' ', table, sink), escape_ = {}, is_watchful_ = false;
    WordCutter::close(table, sink);
  }

  uint32_t lag() const { return disguise_.lag(); }
  bool is_empty() const { return WordCutter::is_empty() && disguise_.is_empty(); }
  using WordCutter::has_ended_sentence;
  using WordCutter::has_room_for;
  using WordCutter::is_given;
  using WordCutter::is_unspaced;

  static Closing closing_of(char32_t code) {
    const Glyph glyph = *Folded(code).begin();
    if (glyph.kind >= Kind::Letter || code == Escape::kStart || Disguise::may_begin(code, {})) return Closing::Maybe;
    return is_filler(glyph) ? Closing::UnlessEastAsian : Closing::Yes;
  }
  bool is_closed_by(Closing closing) const {
    return !is_watchful_ && (closing == Closing::Yes || (closing == Closing::UnlessEastAsian && !ends_east_asian()));
  }

  // For a classifier with a tokenizer of its own. It is as long as the text: kWordJoiner stands for what was dropped.
  static std::u32string undisguised(const Text& text, const PieceTable& table);

 private:
  struct Rewriting : PlacelessSink {
    void closed(const ClosedWord&) {}
    std::u32string codes;
    size_t at = 0;
  };
  static void tell(Rewriting& sink, char32_t code, size_t lag) { sink.codes[sink.at - lag] = code; }
  template <class Sink>
  static void tell(Sink&, char32_t, size_t) {}

  template <class Sink>
  TOXCLS_APART void watch(char32_t code, const PieceTable& table, Sink& sink) {
    const Kind kind = kind_of(code);
    const Escape::Shown shown = kind >= Kind::Invisible ? Escape::Shown::Itself : escape_.read({code, kind, false});
    if (shown != Escape::Shown::Itself) tell(sink, code = shown == Escape::Shown::Space ? U' ' : kWordJoiner, 0);
    if (disguise_.is_empty() || !disguise_.hold(code, *this)) {
      release(code, table, sink);
      if (!Disguise::may_begin(code, *this) || !disguise_.hold(code, *this)) WordCutter::add(code, table, sink);
    }
    is_watchful_ = escape_.is_open() || !disguise_.is_empty();
  }

  template <class Sink>
  TOXCLS_APART void release(char32_t next, const PieceTable& table, Sink& sink) {
    if (disguise_.is_empty()) return;
    disguise_.release(next, *this, table, [&](char32_t code) { tell(sink, code, lag()), WordCutter::add(code, table, sink); });
  }

  bool is_watchful_ = false;
  Escape escape_;
  Disguise disguise_;
};

}  // namespace toxcls
