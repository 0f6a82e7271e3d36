#include "text/unicode.h"

#include <iterator>

namespace toxcls {
namespace {

#include "unicode_tables.inc"  // written by generate_unicode.py

uint32_t record_of(char32_t code) {
  if (code > 0x10FFFF) code = kReplacement;
  return kRecords[kPageOf[code / kPageSize] * kPageSize + code % kPageSize];
}

}  // namespace

Kind kind_of(char32_t code) { return static_cast<Kind>(record_of(code) & 15); }

uint8_t combining_class(char32_t code) { return (record_of(code) >> 4) & 255; }

const char* unicode_version() { return kVersion; }

Folded::Folded(char32_t code) {
  const uint32_t record = record_of(code), start = record >> 13;
  if (start == 0) glyphs_[size_++] = {code, static_cast<Kind>(record & 15), false};
  for (const char32_t* part = kFoldings + start; *part; ++part) glyphs_[size_++] = {*part, kind_of(*part), false};
  glyphs_[0].capital = record >> 12 & 1;
}

std::vector<std::pair<char32_t, char32_t>> look_alike_pairs() {
  std::vector<std::pair<char32_t, char32_t>> pairs;
  for (size_t at = 0; at < std::size(kLookAlikes); at += 2) {
    pairs.emplace_back(kLookAlikes[at], kLookAlikes[at + 1]);
  }
  return pairs;
}

}  // namespace toxcls
