#include "matcher/finder.h"

#include <tuple>

namespace toxcls {
namespace {

// The segmenter costs a thousand times the scan for each character, so it sees only a few words
// on each side. Han words are short; those of the South-East Asian alphabets are not.
constexpr size_t kHanContext = 6, kAlphabetContext = 32, kLongestExcerpt = 512;
constexpr char32_t kFirstEastAsian = 0x2E80;

bool continues_run(char32_t code) { return kind_of(code) >= Kind::Unspaced; }

std::pair<size_t, size_t> excerpt_around(const Occurrence& hit, const Text& text) {
  const char32_t inside = text[hit.start];
  const bool han = inside >= kFirstEastAsian && kind_of(inside) == Kind::Unspaced;
  const size_t reach = han ? kHanContext : kAlphabetContext;
  size_t start = hit.start, end = hit.end;
  while (start > 0 && hit.start - start < reach && continues_run(text[start - 1])) --start;
  while (end < text.size && end - hit.end < reach && continues_run(text[end])) ++end;
  return {start, end};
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

void Finder::collect(const Text& text, size_t index, std::vector<Occurrence>& found) {
  const size_t first = found.size();
  attempts_.clear();
  Kind before = Kind::Space;
  size_t end = 0;  // of the last character that belongs to a word or sign
  for (size_t at = 0; at <= text.size; ++at) {
    // Of a run that can begin no entry, only the last character matters.
    while (attempts_.empty() && at + 1 < text.size && is_inert(text[at]) && is_inert(text[at + 1])) ++at;
    for (const Glyph& glyph : Folded(at < text.size ? text[at] : kEndOfText)) {
      if (glyph.kind == Kind::Ornament && end == at) end = at + 1;
      if (is_skipped(before, glyph.kind)) continue;
      const Boundary ends = match_end(before, glyph.kind), starts = match_start(before, glyph.kind);
      const bool idle = attempts_.empty() && starts == Boundary::No;
      const std::u32string* labels = idle ? nullptr : trie_.readings(glyph.code);

      for (const Attempt& attempt : attempts_) {
        const uint32_t entry = ends == Boundary::No ? Trie::kNoEntry : trie_.entry_at(attempt.cursor);
        if (entry == Trie::kNoEntry) continue;
        const bool doubtful_end = ends == Boundary::Doubtful && end < text.size;
        found.push_back({index, attempt.start, end, entry, attempt.cursor.disguised(), attempt.doubtful, doubtful_end});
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
      before = kind_after(before, glyph.kind);
      end = at + 1;
    }
  }

  const auto rank = [&](const Occurrence& o) {
    const float weight = trie_.weight(o.entry);
    return std::make_tuple(o.start, ~o.end, weight > 0, -weight, o.disguised, o.entry);
  };
  std::sort(found.begin() + first, found.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });

  size_t allowed_until = 0, kept = first;
  for (size_t at = first; at < found.size(); ++at) {
    if (trie_.weight(found[at].entry) == 0) allowed_until = std::max(allowed_until, found[at].end);
    if (found[at].end > allowed_until) found[kept++] = found[at];
  }
  found.resize(kept);
}

Doubts doubts_about(const std::vector<Occurrence>& found, const Text* texts) {
  Doubts doubts;
  size_t text = SIZE_MAX, start = 0, end = 0, origin = 0;  // the excerpt being written, and where
  for (Occurrence hit : found) {
    if (!hit.doubtful_start && !hit.doubtful_end) continue;
    // The segmenter gives invisible characters to the word before them.
    while (hit.doubtful_end && kind_of(texts[hit.text][hit.end]) == Kind::Invisible) ++hit.end;
    const auto [from, to] = excerpt_around(hit, texts[hit.text]);
    if (hit.text != text || from > end || end - start > kLongestExcerpt) {
      doubts.context += u'\n';
      text = hit.text;
      start = end = from;
      origin = doubts.context.size();
    }
    // One unit for each character, so that offsets mean the same to ICU as to Python.
    for (; end < to; ++end) {
      const char32_t code = texts[text][end];
      const bool fits = code < 0xD800 || (code > 0xDFFF && code <= 0xFFFF);
      doubts.context += static_cast<char16_t>(fits ? code : kReplacement);
    }
    if (hit.doubtful_start) doubts.positions.push_back(static_cast<int64_t>(origin + hit.start - start));
    if (hit.doubtful_end) doubts.positions.push_back(static_cast<int64_t>(origin + hit.end - start));
  }
  return doubts;
}

void keep_matches(std::vector<Occurrence>& found, const bool* answers) {
  size_t kept = 0;
  for (const Occurrence& hit : found) {
    const bool starts = !hit.doubtful_start || *answers++;
    const bool ends = !hit.doubtful_end || *answers++;
    const bool overlaps = kept && found[kept - 1].text == hit.text && found[kept - 1].end > hit.start;
    if (starts && ends && !overlaps) found[kept++] = hit;
  }
  found.resize(kept);
}

}  // namespace toxcls
