// Whether a text is mostly in scripts that a scorer does not read. docs/languages.md states the rule.
#pragma once

#include <string>
#include <vector>

#include "text/ranges.h"
#include "text/unicode.h"

namespace toxcls {

// The script of a text's first letter, or null.
const char* script_of(const Text& text);

// Those that a scorer reads. It never changes once it is made, so threads share it.
class Scripts {
 public:
  explicit Scripts(const std::vector<std::string>& names);

  bool reads(unsigned script) const { return read_ >> script & 1; }
  bool is_foreign(const Text& text) const;
  bool reads_latin() const { return reads_latin_; }
  // By a rough count in UTF-8, which reads kBytesAtOnce past the end.
  bool may_be_foreign(std::string_view bytes) const { return excess_in_bytes(bytes, main_range_, reads_latin_) > 0; }

 private:
  uint64_t read_ = 0;
  bool reads_latin_;
  Ranges ranges_{};  // they hold most of the scripts' letters, and no foreign one
  Range main_range_{0x1E00, 0x1EFF};  // one of them
};

// Weighs the letters that are read against those that are not, in a text that may arrive in chunks.
class Tally {
 public:
  explicit Tally(const Scripts& scripts) : scripts_(scripts) {}

  // It stops early once the letters that are read weigh `enough`.
  void add(const Text& chunk, size_t enough = SIZE_MAX);
  // The script of the longest foreign word, if the text so far is mostly foreign; or else null.
  const char* foreign_script() const;

 private:
  struct Weights {
    size_t read = 0, foreign = 0, excused = 0;  // the last is the part of `foreign` that may be names
    void take(Weights& other, bool counts);
  };
  struct Word {
    unsigned script = 0;
    size_t letters = 0, capitals = 0, weight = 0;
    bool is_address = false;
  };

  void add(char32_t code);
  void end_word();
  void end_ascii();
  void end_token();

  const Scripts scripts_;
  Word word_, longest_;
  Weights sure_;
  Weights ascii_;  // of a run of ASCII, which may turn out to be a link, a handle or markup
  Weights lone_;   // of letters that stand singly between two spaces, which may turn out to be a face
  char32_t last_ = ' ';
  bool is_code_ = false, is_link_ = false, has_sign_ = false;
};

}  // namespace toxcls
