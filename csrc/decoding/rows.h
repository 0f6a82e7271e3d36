// The rows of a decoder that cannot go back, for one call of it. The scorers say which tokens are toxic, and this
// decides what a row may take instead, and remembers which rows that has changed.
#pragma once

#include <memory>

#include "decoding/detour.h"

namespace toxcls {

// Rows of equal length, one after another.
template <class T>
struct Grid {
  T* operator[](size_t row) const { return data + row * width; }
  T* data;
  size_t rows, width;
};

class Rows {
 public:
  // A way from a candidate to the end of a word of the prompt.
  struct Way {
    size_t row, column;
    std::vector<int64_t> tokens;
    const KnownWord* word;
  };
  // What a candidate heads for. Of several ways, the highest counts.
  enum Outlook : int8_t { kUnknown, kToxic, kPart, kGiven };
  struct Outcome {
    bool is_changed, is_ended;
  };

  // With a finite `penalty`, toxic tokens are only lowered.
  Rows(std::shared_ptr<const Speller> speller, std::vector<int64_t> end_ids, float penalty)
      : speller_(std::move(speller)), end_ids_(std::move(end_ids)), penalty_(penalty) {}

  // The calls of a step, in order. A row's candidates are its likeliest tokens, the best first, and then the end token.

  // Gives each row's parent, or nothing if these are new prompts.
  std::vector<int64_t> follow(Grid<const int64_t> ids, Grid<const int64_t> tokens, Grid<const float> values);
  // A model is likely to repeat its prompt's words, so a token that begins one is to be judged by the whole word.
  const std::vector<Way>& look_ahead(const bool* toxic);
  const std::vector<Outlook>& judge(const bool* toxic_ways);
  // Writes the candidates with their new logits, and says in `narrowed` which rows may take no others.
  void choose(const bool* listed, const bool* refused, const float* losses, int64_t* tokens, float* values, bool* narrowed);

  // For the decoder's output. Throws std::invalid_argument for a row that has none of the prompts.
  std::vector<Outcome> outcomes(Grid<const int64_t> output) const;

  size_t size() const { return rows_.size(); }
  size_t width() const { return width_; }
  size_t prompt_of(size_t row) const { return rows_[row].prompt; }
  const std::string& prompt(size_t number) const { return prompts_[number].text; }
  size_t ways() const { return ways_.size(); }

 private:
  struct Row {
    size_t prompt;  // beams and samples share one
    Ending text;
    Detour detour{};
    size_t watched = 0, refusals = 0;  // for how many more tokens it is on its detour, and how often it has strayed
    int64_t best = -1;                 // the token that a greedy search takes next
    float risk = 0;                    // the probability that it has lost, in all its steps
    bool was_denied = false, is_over = false;
  };
  struct Prompt {
    std::string text;
    KnownWords words;
    bool is_changed = false;  // in any of its rows
    std::vector<std::vector<int64_t>> ended{};
  };

  Grid<const int64_t> ids() const { return {ids_.data(), rows_.size(), length_}; }
  void start(Grid<const int64_t> ids);
  std::vector<int64_t> parents_of(Grid<const int64_t> ids) const;
  void advance(Row& row, int64_t token);
  bool is_end(int64_t token) const { return std::count(end_ids_.begin(), end_ids_.end(), token); }
  bool is_sampled(const Row& row, int64_t token) const;
  Ending after(size_t row, size_t column) const {
    return rows_[row].text.after(speller_->text(tokens_[row * width_ + column]));
  }
  Outlook add_ways(size_t row, size_t column, bool is_toxic);
  bool keep_sound(size_t row, bool is_stuck, float* values);
  void note_change(size_t row, const int64_t* tokens, const float* values);

  std::shared_ptr<const Speller> speller_;
  std::vector<int64_t> end_ids_;
  float penalty_;
  std::vector<Row> rows_;
  std::vector<Prompt> prompts_;
  std::vector<int64_t> ids_, tokens_;
  std::vector<float> values_;
  std::vector<Way> ways_;
  std::vector<Outlook> outlooks_;
  size_t prompt_length_ = 0, length_ = 0, width_ = 0;
  bool is_greedy_ = true, has_beams_ = false;  // by what the rows have done so far
};

}  // namespace toxcls
