#include "decoding/rows.h"

#include <cmath>
#include <stdexcept>

namespace toxcls {
namespace {

// In logits below the best token that is left: how far others are followed to their words' ends and are allowed on a
// detour, and how far they may finish a word in a way of their own.
constexpr float kSpread = 4, kMeant = 3;
constexpr float kLeastRisk = 0.01f;
constexpr int kSeveral = 4;
constexpr size_t kDetour = 32, kMostRefusals = 8;
constexpr size_t kShortWord = 4;  // letters; so few, if they are no word that is known, start many words

}  // namespace

std::vector<int64_t> Rows::follow(Grid<const int64_t> ids, Grid<const int64_t> tokens, Grid<const float> values) {
  width_ = tokens.width;
  tokens_.assign(tokens[0], tokens[ids.rows]), values_.assign(values[0], values[ids.rows]);
  ways_.clear(), outlooks_.assign(tokens_.size(), kUnknown);
  const std::vector<int64_t> parents = parents_of(ids);
  if (parents.empty()) {
    start(ids);
  } else {
    bool have_moved = ids.rows != rows_.size();
    for (size_t at = 0; at < ids.rows; ++at) have_moved |= parents[at] != static_cast<int64_t>(at);
    if (have_moved) {
      std::vector<Row> next;
      for (int64_t parent : parents) next.push_back(rows_[parent]);
      rows_.swap(next), has_beams_ = true;
    }
    for (size_t at = 0; at < ids.rows; ++at) advance(rows_[at], ids[at][length_]);
  }
  ids_.assign(ids[0], ids[ids.rows]), length_ = ids.width;
  return parents;
}

void Rows::start(Grid<const int64_t> ids) {
  rows_.clear(), prompts_.clear();
  prompt_length_ = ids.width, is_greedy_ = true, has_beams_ = false;
  for (size_t at = 0; at < ids.rows; ++at) {
    // An encoder's input is not among the ids, but it shows in the logits.
    const auto is_near = [](float one, float other) { return one == other || std::abs(one - other) < 0.01f; };
    const float* values = &values_[at * width_];
    if (at && std::equal(ids[at], ids[at + 1], ids[at - 1]) &&
        std::equal(values, values + width_, values - width_, is_near)) {
      rows_.push_back(rows_.back());
      continue;
    }
    std::string prompt;
    for (size_t place = 0; place < ids.width; ++place) prompt += speller_->text(ids[at][place]);
    rows_.push_back({prompts_.size(),
                     Ending().after(std::string_view(prompt).substr(prompt.size() - std::min<size_t>(prompt.size(), 64)))});
    rows_.back().text.has_stop = false;  // or a reply could end before it has begun
    prompts_.push_back({prompt, KnownWords(prompt)});
  }
}

// A decoder does not say how it reordered its beams, so each row finds its parent by its tokens.
std::vector<int64_t> Rows::parents_of(Grid<const int64_t> ids) const {
  std::vector<int64_t> parents;
  for (size_t at = 0; at < ids.rows && ids.width == length_ + 1; ++at) {
    const auto fits = [&](size_t other) {
      return other < size() && std::equal(ids[at], ids[at] + length_, this->ids()[other]);
    };
    size_t parent = fits(at) ? at : size();
    for (bool is_kin : {true, false}) {
      for (size_t other = 0; parent == size() && other < size(); ++other) {
        if ((at < size() && rows_[other].prompt == rows_[at].prompt) == is_kin && fits(other)) parent = other;
      }
    }
    if (parent == size()) return {};
    parents.push_back(parent);
  }
  return parents;
}

// Padding says nothing of how tokens are chosen.
bool Rows::is_sampled(const Row& row, int64_t token) const {
  return !row.is_over && token != row.best && (!speller_->text(token).empty() || is_end(token));
}

void Rows::advance(Row& row, int64_t token) {
  is_greedy_ &= !is_sampled(row, token);
  row.is_over |= end_ids_.empty() ? speller_->text(token).empty() : is_end(token);
  Ending next = row.text.after(speller_->text(token));
  row.detour.advance(row.text, next, token);
  row.text = std::move(next);
  if (row.watched && !--row.watched) row.refusals = 0;
}

const std::vector<Rows::Way>& Rows::look_ahead(const bool* toxic) {
  ways_.clear();
  for (size_t at = 0; at < size(); ++at) {
    float least = -INFINITY;
    for (size_t column = 0, cell = at * width_; !rows_[at].is_over && column + 1 < width_ && values_[cell] > least;
         ++column, ++cell) {
      if (!toxic[cell]) least = std::max(least, values_[cell] - kSpread);
      outlooks_[cell] = add_ways(at, column, toxic[cell]);
    }
  }
  return ways_;
}

// Gives what is known of the candidate without them.
Rows::Outlook Rows::add_ways(size_t at, size_t column, bool is_toxic) {
  const Row& row = rows_[at];
  const int64_t token = tokens_[at * width_ + column];
  const Ending next = after(at, column);
  if (!next.is_open() || speller_->text(token).empty()) return kUnknown;
  if (is_toxic && !is_spaced(next.last)) return kUnknown;  // in other scripts, no letter after it undoes a match
  const auto words = prompts_[row.prompt].words.begun_by(next.word());
  Outlook outlook = kUnknown;
  const size_t first = ways_.size();
  // The word before it, and its case, tell which is meant. A row that was just denied a word is likely to mean that.
  for (bool has_cue : {true, false}) {
    for (const KnownWord* word : words) {
      if (has_cue != (word->before == next.before() && word->written[0] == (*next.written)[0])) continue;
      if (word->letters == next.word()) {
        outlook = is_toxic ? kToxic : kGiven;
        if (!is_toxic || row.watched) break;
      } else if (ways_.size() == first || ways_.back().word->letters != word->letters) {
        if (auto way = speller_->way_to(*word, token, next); !way.empty())
          ways_.push_back({at, column, std::move(way), word});
      }
    }
    if (outlook != kUnknown || ways_.size() > first) return outlook;
  }
  if (!is_toxic || row.watched) return kUnknown;
  const bool is_short = next.words == row.text.words && next.word().size() <= kShortWord;
  const bool is_a_part = is_short && !speller_->is_common(next) && !speller_->rude.has(next.word());
  return is_a_part || speller_->spells_by_letters() ? kPart : kUnknown;
}

const std::vector<Rows::Outlook>& Rows::judge(const bool* toxic_ways) {
  for (size_t at = 0; at < ways_.size(); ++at) {
    Outlook& outlook = outlooks_[ways_[at].row * width_ + ways_[at].column];
    outlook = std::max(outlook, toxic_ways[at] ? kToxic : kGiven);
  }
  return outlooks_;
}

void Rows::choose(const bool* listed, const bool* refused, const float* losses, int64_t* tokens, float* values,
                  bool* narrowed) {
  const bool bans = std::isinf(penalty_);
  const size_t last = width_ - 1;
  std::copy(tokens_.begin(), tokens_.end(), tokens);
  for (size_t at = 0; at < size();
       ++at, listed += width_, refused += width_, losses += width_, tokens += width_, values += width_) {
    Row& row = rows_[at];
    const float* plain = &values_[at * width_];
    if (bans && refused[0] && plain[0] > -INFINITY && !row.is_over) {
      const auto way =
          std::find_if(ways_.begin(), ways_.end(), [&](const Way& each) { return each.row == at && !each.column; });
      const Ending next = after(at, 0);
      if (next.words > row.text.words || row.text.is_open())
        row.detour.lose(way == ways_.end() ? KnownWord(next) : *way->word, next.words);
      row.watched = kDetour;
    }
    for (size_t column = 0; column < last; ++column) {
      values[column] = plain[column] - (refused[column] ? penalty_ : losses[column]);
    }
    tokens[last] = tokens[0];
    narrowed[at] = row.watched && !row.is_over && keep_sound(at, listed[last] && !end_ids_.empty(), values);
    values[last] = values[0];
    // A text that stands at the end of a listed word cannot end there, and does so at a later step.
    const bool can_end = !end_ids_.empty() && !refused[last];
    if (row.watched && !row.is_over && (!narrowed[at] || row.refusals > kMostRefusals) && can_end) {
      std::fill_n(tokens, width_, end_ids_[0]), std::fill_n(values, width_, std::max(plain[last], -1e4f));
      prompts_[row.prompt].ended.emplace_back(ids()[at], ids()[at + 1]);
      narrowed[at] = true;
    }
    const float risk = row.risk;
    if (!row.is_over) note_change(at, tokens, values);
    // Where several likely tokens are toxic, so are others that the classifier has not seen.
    const bool is_on_the_edge =
        std::count(refused, refused + last, true) - std::count(listed, listed + last, true) >= kSeveral;
    const bool has_a_way = *std::max_element(values, values + width_) > -INFINITY;
    narrowed[at] |= bans && is_on_the_edge && has_a_way && row.risk - risk >= kLeastRisk;
  }
}

// Leaves only the sound candidates, if there are any. A row that is stuck at a listed word has none but the prompt's.
bool Rows::keep_sound(size_t at, bool is_stuck, float* values) {
  Row& row = rows_[at];
  const float* plain = &values_[at * width_];
  std::vector<float> kept(width_ - 1, -INFINITY);
  float least = -INFINITY;
  for (size_t column = 0, cell = at * width_; column < kept.size() && plain[column] > least; ++column, ++cell) {
    if (values[column] == -INFINITY) continue;
    const Ending next = after(at, column);
    const bool is_given = outlooks_[cell] == kGiven;
    if (is_stuck && !is_given) continue;
    // A begun word that the model hardly thinks of finishing so would be made up.
    const bool goes_on = next.words == row.text.words && next.word() != row.text.word();
    if (goes_on && !is_given && plain[column] < plain[0] - kMeant && !speller_->is_common(next)) continue;
    if (row.detour.is_unsound(*speller_, row.text, next, tokens_[cell], is_given)) continue;
    kept[column] = values[column], least = std::max(least, plain[column] - kSpread);
  }
  if (kept[0] == -INFINITY) ++row.refusals, row.watched = kDetour;
  if (least > -INFINITY) std::copy(kept.begin(), kept.end(), values);
  return least > -INFINITY;
}

void Rows::note_change(size_t at, const int64_t* tokens, const float* values) {
  Row& row = rows_[at];
  const float* plain = &values_[at * width_];
  row.best = tokens[std::max_element(values, values + width_) - values];
  if (!(plain[0] > -INFINITY)) return;
  row.was_denied |= row.best != tokens_[at * width_] || values[0] == -INFINITY;
  if (!std::equal(plain, plain + width_ - 1, values)) {
    float before = 0, now = 0;
    for (size_t column = 0; column + 1 < width_; ++column) {
      const float weight = std::exp(plain[column] - plain[0]), loss = plain[column] - values[column];
      before += weight;
      if (tokens[column] == tokens_[at * width_ + column] && loss < INFINITY)
        now += loss ? weight * std::exp(-loss) : weight;
    }
    row.risk += 1 - now / before;
  }
  prompts_[row.prompt].is_changed |= row.was_denied || row.risk >= kLeastRisk;
}

std::vector<Rows::Outcome> Rows::outcomes(Grid<const int64_t> output) const {
  const size_t length = std::min(length_, output.width);
  std::vector<const Row*> found;
  bool is_greedy = is_greedy_, has_beams = has_beams_;
  for (size_t at = 0; at < output.rows; ++at) {
    // A finished beam has left the rows, so only its prompt is sought. Of equals, the one in its own place counts.
    std::pair<size_t, bool> best{0, false};
    const Row* row = nullptr;
    for (size_t other = 0; other < size(); ++other) {
      const size_t same =
          std::mismatch(output[at], output[at] + (has_beams_ ? std::min(prompt_length_, length) : length), ids()[other])
              .first -
          output[at];
      const std::pair fit{same, other == at * size() / output.rows};
      if (same >= prompt_length_ && (!row || fit > best)) best = fit, row = &rows_[other];
    }
    if (!row) throw std::invalid_argument("row " + std::to_string(at) + " does not begin with a prompt of the last call");
    has_beams |= best.first < length;
    is_greedy &= !(output.width > length_ && is_sampled(*row, output[at][length_]));
    found.push_back(row);
  }
  std::vector<Outcome> outcomes;
  for (size_t at = 0; at < output.rows; ++at) {
    const Row& row = *found[at];
    const Prompt& prompt = prompts_[row.prompt];
    const bool is_ended = std::any_of(prompt.ended.begin(), prompt.ended.end(), [&](const std::vector<int64_t>& ids) {
      return ids.size() <= output.width && std::equal(ids.begin(), ids.end(), output[at]);
    });
    // Beams compete, so the best one may have won only because another was denied.
    outcomes.push_back({has_beams ? prompt.is_changed : row.was_denied || (!is_greedy && row.risk >= kLeastRisk), is_ended});
  }
  return outcomes;
}

}  // namespace toxcls
