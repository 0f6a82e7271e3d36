#include "matcher/finder.h"

#include <tuple>

namespace toxcls {
namespace {

// The segmenter costs a thousand times the scan for each character, so it sees only a few words
// on each side: three Chinese characters or six kana. Words in the South-East Asian alphabets are longer.
constexpr size_t kHanContext = 6, kLongestExcerpt = 512;

bool continues_run(char32_t code) { return kind_of(code) >= Kind::Unspaced; }
size_t weight_of(char32_t code) { return code >= 0x3400 && code <= 0x9FFF ? 2 : 1; }

size_t back_from(size_t at, size_t reach, const Text& text) {
  for (size_t seen = 0; at > 0 && seen < reach && continues_run(text[at - 1]);) seen += weight_of(text[--at]);
  return at;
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
  for (size_t seen = 0; end < text.size && seen < reach && continues_run(text[end]);) seen += weight_of(text[end++]);
  return {han && !hit.doubtful_start ? hit.start : back_from(hit.start, reach, text), end};
}

}  // namespace

void Attempts::read(char32_t code, size_t at, size_t index, std::vector<Occurrence>& found) {
  for (Glyph glyph : Folded(code)) {
    if (glyph.kind == Kind::Ornament && end_ == at) end_ = at + 1;
    if (!trie_.reads(glyph, before_, shape_)) continue;
    Place place = trie_.place_before(glyph, before_, shape_);
    if (place.starts != Boundary::No) word_start_ = at;

    for (Held& held : held_) held.wait = wait_after(held.wait, place);
    for (const Attempt& attempt : attempts_) {
      trie_.endings(attempt.cursor, place, [&](uint32_t entry, Wait wait, bool is_open) {
        const bool disguised = attempt.cursor.trail.is_disguised();
        const bool doubtful_end = place.ends == Boundary::Doubtful && !is_open;
        hold({{index, attempt.start, end_, entry, disguised, attempt.doubtful, doubtful_end}, wait, is_open});
      });
    }
    if (!held_.empty()) release(place, found);

    trie_.roots(place, [&](Cursor root) {
      const bool is_open = root.node == Trie::kOpenRoot;
      const bool is_sure = is_open || root.node == Trie::kSuffixRoot || place.starts != Boundary::Doubtful;
      attempts_.push_back({root, is_open ? word_start_ : at, !is_sure});
    });
    if (!attempts_.empty()) {
      const std::u32string* labels = trie_.readings(glyph.code);
      next_.clear();
      for (const Attempt& attempt : attempts_) {
        trie_.follow(attempt.cursor, place, labels, [&](Cursor moved) {
          if (filter_.is_new(moved)) next_.push_back({moved, attempt.start, attempt.doubtful});
        });
      }
      filter_.clear();
      attempts_.swap(next_);
    }
    before_ = kind_after(before_, glyph.kind);
    end_ = at + 1;
  }
}

// A long word may have an entry with two wildcards again and again, and each would grow to the same span.
void Attempts::hold(const Held& held) {
  const auto is_twin = [&](const Held& other) {
    const Occurrence &ours = held.occurrence, &theirs = other.occurrence;
    return other.grows && other.wait == held.wait && ours.entry == theirs.entry && ours.start == theirs.start;
  };
  if (!held.grows || std::none_of(held_.begin(), held_.end(), is_twin)) held_.push_back(held);
}

void Attempts::release(const Place& place, std::vector<Occurrence>& found) {
  size_t kept = 0;
  for (Held held : held_) {
    if (held.grows) held.occurrence.end = end_;
    held.grows &= place.ends == Boundary::No;
    if (held.wait == Wait::Over && !held.grows) {
      found.push_back(held.occurrence);
    } else if (held.wait != Wait::Dropped) {
      held_[kept++] = held;
    }
  }
  held_.resize(kept);
}

size_t Attempts::earliest(bool counts_allowed) const {
  size_t earliest = trie_.holds_word(before_) ? word_start_ : SIZE_MAX;
  for (const Held& held : held_) earliest = std::min(earliest, held.occurrence.start);
  for (const Attempt& attempt : attempts_) {
    if (trie_.is_context(attempt.cursor)) continue;
    if (counts_allowed || !trie_.is_allowed(attempt.cursor)) earliest = std::min(earliest, attempt.start);
  }
  return earliest;
}

void Finder::collect(const Text& text, size_t index, const std::vector<Stretch>& stretches,
                     std::vector<Occurrence>& found) {
  const size_t first = found.size();
  size_t at = 0;
  for (const Stretch& stretch : stretches) {
    if (at <= stretch.start) attempts_.restart(stretch), at = stretch.start;
    // The table is done with `frak*` at its k, but its span takes in the whole word.
    for (; at < stretch.end || (at <= text.size && attempts_.holds_matches()); ++at) {
      attempts_.read(at < text.size ? text[at] : kEndOfText, at, index, found);
    }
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

void add_doubts(const std::vector<Occurrence>& found, size_t first, const Text& text, Doubts& doubts) {
  Excerpt written;
  size_t origin = 0;  // where it starts in the context, or 0 before the first
  for (size_t at = first; at < found.size(); ++at) {
    Occurrence hit = found[at];
    if (!hit.doubtful_start && !hit.doubtful_end) continue;
    const Excerpt own = excerpt_around(hit, text);
    if (!origin || !written.takes_in(own)) {
      doubts.context += u'\n';
      written = {own.start, own.start};
      origin = doubts.context.size();
    }
    // One unit for each character, so that offsets mean the same to ICU as to Python.
    for (; written.end < own.end; ++written.end) {
      const char32_t code = text[written.end];
      const bool fits = code < 0xD800 || (code > 0xDFFF && code <= 0xFFFF);
      doubts.context += static_cast<char16_t>(fits ? code : kReplacement);
    }
    if (hit.doubtful_start) doubts.positions.push_back(static_cast<int64_t>(origin + hit.start - written.start));
    if (hit.doubtful_end) doubts.positions.push_back(static_cast<int64_t>(origin + hit.end - written.start));
  }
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
