#include "matcher/finder.h"

#include <tuple>

namespace toxcls {
namespace {

// The segmenter costs a thousand times the scan for each character, so it sees only a few words
// on each side. Han words are short; those of the South-East Asian alphabets are not.
constexpr size_t kHanContext = 6, kLongestExcerpt = 512;
constexpr char32_t kFirstEastAsian = 0x2E80;

bool continues_run(char32_t code) { return kind_of(code) >= Kind::Unspaced; }

size_t back_from(size_t at, size_t reach, const Text& text) {
  size_t start = at;
  while (start > 0 && at - start < reach && continues_run(text[start - 1])) --start;
  return start;
}

// The part of a text that the segmenter sees. Neighbouring occurrences share one.
struct Excerpt {
  size_t start = 0, end = 0;

  bool takes_in(const Excerpt& next) const { return next.start <= end && end - start <= kLongestExcerpt; }
};

// Moves the hit's end too: the segmenter gives invisible characters to the word before them.
Excerpt excerpt_around(Occurrence& hit, const Text& text) {
  while (hit.doubtful_end && hit.end < text.size && kind_of(text[hit.end]) == Kind::Invisible) ++hit.end;
  const char32_t inside = text[hit.start];
  const bool han = inside >= kFirstEastAsian && kind_of(inside) == Kind::Unspaced;
  const size_t reach = han ? kHanContext : kLongestContext;
  size_t end = hit.end;
  while (end < text.size && end - hit.end < reach && continues_run(text[end])) ++end;
  return {back_from(hit.start, reach, text), end};
}

}  // namespace

// A letter that begins no entry or allowed phrase.
bool Finder::is_inert(char32_t code) {
  if (code >= inert_.size()) return false;
  if (inert_[code] < 0) {
    const Folded folded(code);
    const Glyph glyph = *folded.begin();
    bool inert = folded.end() == folded.begin() + 1 && (glyph.kind == Kind::Letter || glyph.kind == Kind::Unspaced);
    if (const std::u32string* labels = inert ? trie_.readings(glyph.code) : nullptr) {
      for (Cursor root : {Trie::allowed_root(), Trie::listed_root()}) {
        trie_.follow(root, glyph, *labels, [&](Cursor) { inert = false; });
      }
    }
    inert_[code] = inert;
  }
  return inert_[code];
}

void Attempts::read(char32_t code, size_t at, size_t index, std::vector<Occurrence>& found) {
  for (const Glyph& glyph : Folded(code)) {
    if (glyph.kind == Kind::Ornament && end_ == at) end_ = at + 1;
    if (is_skipped(before_, glyph.kind)) continue;
    const Boundary ends = match_end(before_, glyph.kind), starts = match_start(before_, glyph.kind);
    const bool idle = attempts_.empty() && starts == Boundary::No;
    const std::u32string* labels = idle ? nullptr : trie_.readings(glyph.code);

    for (const Attempt& attempt : attempts_) {
      const uint32_t entry = ends == Boundary::No ? Trie::kNoEntry : trie_.entry_at(attempt.cursor);
      if (entry == Trie::kNoEntry) continue;
      const bool doubtful_end = ends == Boundary::Doubtful;
      found.push_back({index, attempt.start, end_, entry, attempt.cursor.disguised(), attempt.doubtful, doubtful_end});
    }
    next_.clear();
    if (labels) {
      if (starts != Boundary::No) {
        attempts_.push_back({Trie::allowed_root(), at, starts == Boundary::Doubtful});
        attempts_.push_back({Trie::listed_root(), at, starts == Boundary::Doubtful});
      }
      for (const Attempt& attempt : attempts_) {
        trie_.follow(attempt.cursor, glyph, *labels, [&](Cursor moved) {
          if (filter_.is_new(moved)) next_.push_back({moved, attempt.start, attempt.doubtful});
        });
      }
      filter_.clear();
    }
    attempts_.swap(next_);
    before_ = kind_after(before_, glyph.kind);
    end_ = at + 1;
  }
}

size_t Attempts::earliest(bool counts_allowed) const {
  for (const Attempt& attempt : attempts_) {  // they stay in the order in which they began
    if (counts_allowed || !trie_.is_allowed(attempt.cursor)) return attempt.start;
  }
  return SIZE_MAX;
}

void Finder::collect(const Text& text, size_t index, std::vector<Occurrence>& found) {
  const size_t first = found.size();
  attempts_.restart();
  for (size_t at = 0; at <= text.size; ++at) {
    // Of a run that can begin no entry, only the last character matters.
    while (attempts_.empty() && at + 1 < text.size && is_inert(text[at]) && is_inert(text[at + 1])) ++at;
    attempts_.read(at < text.size ? text[at] : kEndOfText, at, index, found);
  }
  size_t allowed_until = 0;
  keep_unallowed(trie_, found, first, allowed_until);
  for (size_t at = first; at < found.size(); ++at) found[at].doubtful_end &= found[at].end < text.size;
}

void keep_unallowed(const Trie& trie, std::vector<Occurrence>& found, size_t first, size_t& allowed_until) {
  const auto rank = [&](const Occurrence& o) {
    const float weight = trie.weight(o.entry);
    return std::make_tuple(o.start, ~o.end, weight > 0, -weight, o.disguised, o.entry);
  };
  std::sort(found.begin() + first, found.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });

  size_t kept = first;
  for (size_t at = first; at < found.size(); ++at) {
    if (trie.weight(found[at].entry) == 0) allowed_until = std::max(allowed_until, found[at].end);
    if (found[at].end > allowed_until) found[kept++] = found[at];
  }
  found.resize(kept);
}

Doubts doubts_about(const std::vector<Occurrence>& found, const Text* texts) {
  Doubts doubts;
  Excerpt written;
  size_t text = SIZE_MAX, origin = 0;  // whose excerpt is being written, and where
  for (Occurrence hit : found) {
    if (!hit.doubtful_start && !hit.doubtful_end) continue;
    const Excerpt own = excerpt_around(hit, texts[hit.text]);
    if (hit.text != text || !written.takes_in(own)) {
      doubts.context += u'\n';
      text = hit.text;
      written = {own.start, own.start};
      origin = doubts.context.size();
    }
    // One unit for each character, so that offsets mean the same to ICU as to Python.
    for (; written.end < own.end; ++written.end) {
      const char32_t code = texts[text][written.end];
      const bool fits = code < 0xD800 || (code > 0xDFFF && code <= 0xFFFF);
      doubts.context += static_cast<char16_t>(fits ? code : kReplacement);
    }
    if (hit.doubtful_start) doubts.positions.push_back(static_cast<int64_t>(origin + hit.start - written.start));
    if (hit.doubtful_end) doubts.positions.push_back(static_cast<int64_t>(origin + hit.end - written.start));
  }
  return doubts;
}

size_t count_answerable(const std::vector<Occurrence>& found, const Text& text, size_t frontier) {
  Excerpt last;
  size_t first = found.size();  // the first occurrence of the last excerpt
  for (size_t at = 0; at < found.size(); ++at) {
    Occurrence hit = found[at];
    if (!hit.doubtful_start && !hit.doubtful_end) continue;
    const Excerpt own = excerpt_around(hit, text);
    if (first == found.size() || !last.takes_in(own)) first = at, last = own;
    last.end = std::max(last.end, own.end);
    if (last.end == text.size) return first;
  }
  return last.takes_in({back_from(frontier, kLongestContext, text), frontier}) ? first : found.size();
}

void keep_matches(std::vector<Occurrence>& found, const bool* answers, size_t taken_until) {
  size_t kept = 0;
  for (const Occurrence& hit : found) {
    const bool starts = !hit.doubtful_start || *answers++;
    const bool ends = !hit.doubtful_end || *answers++;
    const bool overlaps = kept && found[kept - 1].text == hit.text && found[kept - 1].end > hit.start;
    if (starts && ends && !overlaps && hit.start >= taken_until) found[kept++] = hit;
  }
  found.resize(kept);
}

}  // namespace toxcls
