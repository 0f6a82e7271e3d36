#include "text/scripts.h"

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "instructions.h"

namespace toxcls {
namespace {

enum Role : unsigned { kSign, kPlain, kSpace, kUnseen, kFirstScript };

#include "script_tables.inc"  // written by generate_unicode.py

constexpr unsigned kLatin = kFirstScript + std::size(kNames) - 1;
constexpr unsigned kRoleBits = 63, kCapital = 64, kSyllable = 128;

// A letter weighs 2, and a Chinese character or a Korean syllable 4. Every language borrows Latin names and terms,
// so a foreign Latin letter weighs 1. Less than kLeastForeign is no text: ツ, π, "ok", "lol".
constexpr size_t kLetter = 2, kLeastForeign = 4;

unsigned record_of(char32_t code) {
  if (code > 0x10FFFF) return kSign;
  return kRecords[kPageOf[code / kPageSize] * kPageSize + code % kPageSize];
}

bool is_ascii_word(char32_t code) { return (code | 32) - U'a' < 26 || code - U'0' < 10; }

// Before a letter or a digit, it makes a link, an address, a path, a tag or a name in a program.
bool joins_code(char32_t code) {
  return code == '/' || code == '.' || code == '@' || code == '_' || code == '&' || code == '\\' || code == '<';
}

}  // namespace

const char* script_of(const Text& text) {
  for (size_t at = 0; at < text.size; ++at) {
    if (const unsigned role = record_of(text[at]) & kRoleBits; role >= kFirstScript) return kNames[role - kFirstScript];
  }
  return nullptr;
}

Scripts::Scripts(const std::vector<std::string>& names) {
  std::vector<Range> ranges;
  for (const std::string& name : names) {
    const size_t at = std::find(std::begin(kNames), std::end(kNames), name) - std::begin(kNames);
    if (at == std::size(kNames)) throw std::invalid_argument("unknown script " + name);
    read_ |= uint64_t{1} << (kFirstScript + at);
    if (kFirstScript + at != kLatin) ranges.push_back({kMainRanges[2 * at], kMainRanges[2 * at + 1]});
  }
  if (!ranges.empty()) main_range_ = ranges[0];
  if ((reads_latin_ = reads(kLatin))) ranges.insert(ranges.begin(), {{0, 0x36F}, {0x1E00, 0x1EFF}});  // with accents
  if (ranges.empty()) throw std::invalid_argument("name a script");
  for (size_t at = 0; at < ranges_.size(); ++at) ranges_[at] = ranges[std::min(at, ranges.size() - 1)];
}

// A rough count settles nearly every text, many times quicker than a Tally would.
bool Scripts::is_foreign(const Text& text) const {
  if (text.width == 1 && reads_latin_) return false;
  if (text.width > 1) {
    const RangeCounts counts = count_in_ranges(text, ranges_);
    // Latin letters may be those of a link, so no number of them is sure to outweigh a foreign word.
    const size_t least_read = reads_latin_ ? 0 : counts.inside * kLetter;
    if (counts.ascii + counts.others * 2 * kLetter <= least_read) return false;
  }
  size_t read = 0, foreign = 0;  // the least and the most that a Tally can find
  for (size_t at = 0; at < text.size; ++at) {
    const unsigned record = record_of(text[at]), role = record & kRoleBits;
    const size_t weight = (role >= kFirstScript) * (1 + record / kSyllable) * kLetter;  // with no branch to mispredict
    read += weight * (reads(role) & (role != kLatin));
    foreign += weight * !reads(role);
  }
  if (foreign <= read || foreign < kLeastForeign) return false;
  Tally tally(*this);
  tally.add(text, foreign);
  return tally.foreign_script();
}

void Tally::Weights::take(Weights& other, bool counts) {
  if (counts) read += other.read, foreign += other.foreign, excused += other.excused;
  other = {};
}

TOXCLS_WHOLE void Tally::add(const Text& chunk, size_t enough) {
  for (size_t at = 0; at < chunk.size && sure_.read < enough; ++at) add(chunk[at]);
}

void Tally::add(char32_t code) {
  const unsigned record = record_of(code), role = record & kRoleBits;
  if (role == kUnseen) return;
  const bool is_new_word = role != word_.script;
  if (is_new_word && word_.letters) end_word();
  // Chinese goes on after a link with no space, but a link's own words follow a sign.
  if (code > 0x7F && role != kLatin && (role < kFirstScript || is_ascii_word(last_))) end_ascii();
  const bool is_read = scripts_.reads(role);
  if (role >= kFirstScript && (is_read || code != last_)) {  // a repeated letter makes no word: ㅠㅠ, wwww
    if (!word_.letters++) word_.script = role, word_.is_address = is_link_ || last_ == '@';
    word_.capitals += (record & kCapital) != 0;
    word_.weight += record & kSyllable ? 2 * kLetter : role == kLatin && !is_read ? 1 : kLetter;
  }
  if (role == kSpace) end_token();
  if (code == '<' || code == '>') end_ascii();
  has_sign_ |= role == kSign;
  is_link_ |= code == '/' && last_ == '/';
  is_code_ |= code == '=' || (is_new_word && is_ascii_word(code) && joins_code(last_));
  last_ = code;
}

void Tally::end_word() {
  const Word word = std::exchange(word_, {});
  if (scripts_.reads(word.script)) {
    (word.script == kLatin ? ascii_ : sure_).read += word.weight;
  } else if (!word.is_address) {
    const bool is_lone = word.letters == 1 && !is_code_;
    Weights& weights = is_lone ? lone_ : word.script == kLatin ? ascii_ : sure_;
    const bool is_name = word.capitals && word.capitals < word.letters;
    weights.foreign += word.weight;
    weights.excused += is_name ? word.weight - std::min(word.weight, kLetter) : 0;
    if (word.weight > longest_.weight) longest_ = word;
  }
}

void Tally::end_ascii() {
  sure_.take(ascii_, !is_code_);
  is_code_ = is_link_ = false;
}

void Tally::end_token() {
  end_ascii();
  sure_.take(lone_, !std::exchange(has_sign_, false));
}

const char* Tally::foreign_script() const {
  Tally ended = *this;
  ended.add(U' ');
  const Weights& all = ended.sure_;
  const bool is_foreign = all.foreign >= kLeastForeign && all.foreign - all.excused > all.read;
  return is_foreign ? kNames[ended.longest_.script - kFirstScript] : nullptr;
}

}  // namespace toxcls
