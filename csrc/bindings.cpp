// The Python module. No other file knows Python or pybind11.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <chrono>
#include <optional>

#include "classifier/hypotheses.h"
#include "classifier/quantize.h"
#include "instructions.h"
#include "intrinsics.h"
#include "matcher/follower.h"
#include "matcher/searcher.h"
#include "matcher/step_scorer.h"
#include "text/scripts.h"
#include "text/utf8.h"

namespace py = pybind11;
using namespace py::literals;

namespace toxcls {
namespace {

template <class T>
using Array = py::array_t<T, py::array::c_style>;

inline Text view_of(PyObject* object) {
  if (!PyUnicode_Check(object)) {
    throw py::type_error(std::string("every text must be a str, not ") + Py_TYPE(object)->tp_name);
  }
#if PY_VERSION_HEX < 0x030C0000
  if (PyUnicode_READY(object) < 0) throw py::error_already_set();
#endif
  const auto size = static_cast<size_t>(PyUnicode_GET_LENGTH(object));
  return {PyUnicode_DATA(object), size, static_cast<int>(PyUnicode_KIND(object))};
}

std::u32string codes_of(py::handle string) {
  const Text text = view_of(string.ptr());
  std::u32string codes(text.size, 0);
  for (size_t at = 0; at < text.size; ++at) codes[at] = text[at];
  return codes;
}

// A run of a list's strings, read in place and kept alive while the GIL is released.
class Block {
 public:
  Block(const py::list& list, size_t begin, size_t end) {
    if (end > list.size()) throw py::value_error("the list of texts changed size while it was being scored");
    const size_t expected = std::min<size_t>(end - begin, 4096);
    texts_.reserve(expected);
    owners_.reserve(expected);
    PyObject** items = PySequence_Fast_ITEMS(list.ptr());
    for (size_t at = begin, characters = 0; at < end && characters < kCharacters; ++at) {
      if (at + kAhead < end) prefetch(items[at + kAhead], 128);
      const Text text = view_of(items[at]);
      Text& added = texts_.emplace_back();  // field by field: a copy of the whole would stall on the stores just made
      added.data = text.data, added.size = text.size, added.width = text.width;
      owners_.push_back(py::reinterpret_borrow<py::object>(items[at]));
      characters += std::min(text.size, kCharacters / 16) + 16;  // long texts must fill the lanes too
    }
  }

  // Its strings need no more work once the GIL is released.
  const std::vector<Text>* read() const { return &texts_; }

 private:
  static constexpr size_t kCharacters = 1 << 18, kAhead = 16;
  std::vector<Text> texts_;
  std::vector<py::object> owners_;
};

void mark_foreign(const Scripts& scripts, const std::vector<Text>& texts, bool* foreign) {
  for (const Text& text : texts) *foreign++ = scripts.is_foreign(text);
}

// A run of texts that are stored end to end as UTF-8. Their scripts are checked here, so that they are decoded once.
struct Utf8Block {
  const std::vector<Text>* read() const {
    if (!decoded.read(data, edges, count)) return nullptr;
    if (scripts) mark_foreign(*scripts, decoded.texts, foreign);
    return &decoded.texts;
  }

  Utf8Texts& decoded;
  const uint8_t* data;
  const int64_t* edges;
  size_t count;
  const Scripts* scripts;
  bool* foreign;
};

class Utf8Buffer {
 public:
  Utf8Buffer(const py::buffer& buffer, const Array<int64_t>& edges, size_t count, const Scripts* scripts, Array<bool>& foreign)
      : bytes_(buffer.request()), edges_(edges.data(), edges.data() + edges.size()), scripts_(scripts), foreign_(foreign.mutable_data()) {
    if (static_cast<size_t>(foreign.size()) != count) throw py::value_error("`foreign` needs a place for each text");
    const bool flat = bytes_.ndim == 1 && bytes_.itemsize == 1 && (bytes_.size < 2 || bytes_.strides[0] == 1);
    if (!flat || edges_.size() != count + 1 || edges_[0] < 0 || edges_[count] > bytes_.size ||
        !std::is_sorted(edges_.begin(), edges_.end())) {
      throw py::value_error("the edges do not fit the bytes");
    }
  }

  Utf8Block from(size_t at) {
    const auto* data = static_cast<const uint8_t*>(bytes_.ptr);
    return {decoded_, data, edges_.data() + at, edges_.size() - 1 - at, scripts_, foreign_ + at};
  }

 private:
  const py::buffer_info bytes_;
  const std::vector<int64_t> edges_;  // a copy, which no other thread can change
  const Scripts* const scripts_;      // may be null
  bool* const foreign_;
  Utf8Texts decoded_;
};

// What a block's `read` gave.
const std::vector<Text>& checked(const std::vector<Text>* texts) {
  if (texts) return *texts;
  PyErr_SetString(PyExc_UnicodeError, "a text is not valid UTF-8");
  throw py::error_already_set();
}

// Scanning threads each need the GIL for a moment between blocks. Sleeping for it and waking takes longer
// than that moment, so they first wait their turn awake. This is only a hint: the GIL is still the lock.
class Turn {
 public:
  ~Turn() { give(); }

  void take() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (!(mine_ = !taken_.load() && !taken_.exchange(true)) && std::chrono::steady_clock::now() < deadline) {
    }
  }
  void give() {
    if (std::exchange(mine_, false)) taken_ = false;
  }

 private:
  static inline std::atomic<bool> taken_{false};
  bool mine_ = false;
};

class Matcher {
 public:
  Matcher(const py::list& texts, const std::vector<float>& weights, const std::vector<bool>& turkic, bool look_alikes,
          py::function segmenter, size_t most_table_bytes, bool english, bool wildcards)
      : segmenter_(std::move(segmenter)), most_table_bytes_(most_table_bytes) {
    std::vector<Entry> entries;
    for (size_t at = 0; at < texts.size(); ++at) {
      entries.push_back({codes_of(texts[at]), weights.at(at), turkic.at(at)});
    }
    trie = std::make_shared<const Trie>(entries, Options{look_alikes, english, wildcards});
  }

  void score(const py::list& texts, size_t begin, Array<float> scores) {
    const size_t end = begin + scores.size();
    score_blocks([&](size_t at) { return Block(texts, begin + at, end); }, scores);
  }

  void score_utf8(const py::buffer& buffer, const Array<int64_t>& edges, Array<float> scores, const Scripts* scripts,
                  Array<bool> foreign) {
    Utf8Buffer texts(buffer, edges, scores.size(), scripts, foreign);
    score_blocks([&](size_t at) { return texts.from(at); }, scores);
  }

  py::list find(const py::list& texts, size_t begin, size_t end) {
    py::list matches;
    std::vector<float> weights(end - std::min(begin, end));
    const auto block_at = [&](size_t at) { return Block(texts, begin + at, end); };
    search(block_at, weights.size(), true, weights.data(), [&](size_t text, const Occurrence& match) {
      matches.append(py::make_tuple(begin + text, match.entry, match.start, match.end));
    });
    return matches;
  }

  py::tuple follow(Follower& follower, py::handle chunk, bool is_last) const {
    py::list matches;
    for (const Occurrence& match : follower.matches(resolve(follower.read(view_of(chunk.ptr()), is_last)).data())) {
      matches.append(py::make_tuple(match.entry, match.start, match.end));
    }
    return py::make_tuple(follower.settled(), matches);
  }

  size_t restarts() const { return restarts_; }

  std::shared_ptr<const Trie> trie;

 private:
  template <class Blocks>
  void score_blocks(Blocks block_at, Array<float>& scores) {
    float* out = scores.mutable_data();
    search(block_at, scores.size(), !trie->hits_are_verdicts(), out, [&](size_t text, const Occurrence& match) {
      out[text] = std::max(out[text], trie->weight(match.entry));
    });
  }

  // A text gets its score in `weights`, or 0 there and a report of each match; `locate` forces the latter.
  template <class Blocks, class Report>
  void search(Blocks block_at, size_t count, bool locate, float* weights, Report report) {
    std::unique_ptr<Searcher> searcher = take_searcher();
    Turn turn;
    for (size_t begin = 0; begin < count;) {
      const auto block = block_at(begin);
      const std::vector<Text>* texts;
      std::vector<Occurrence> found;
      Doubts doubts;
      const size_t earlier_restarts = searcher->restarts();
      {
        py::gil_scoped_release unlocked;
        turn.give();
        if ((texts = block.read())) doubts = searcher->search(*texts, locate, weights + begin, found);
        turn.take();
      }
      restarts_ += searcher->restarts() - earlier_restarts;
      checked(texts);
      keep_matches(found, resolve(doubts).data());
      for (const Occurrence& match : found) report(begin + match.text, match);
      begin += texts->size();
      if (PyErr_CheckSignals() < 0) throw py::error_already_set();
    }
    idle_.push_back(std::move(searcher));
  }

  Array<bool> resolve(const Doubts& doubts) const {
    if (doubts.positions.empty()) return Array<bool>(0);
    const auto context = py::reinterpret_steal<py::object>(
        PyUnicode_FromKindAndData(PyUnicode_2BYTE_KIND, doubts.context.data(), doubts.context.size()));
    if (!context) throw py::error_already_set();
    Array<bool> answers = segmenter_(context, Array<int64_t>(doubts.positions.size(), doubts.positions.data()));
    if (static_cast<size_t>(answers.size()) != doubts.positions.size()) throw py::value_error("one answer a position");
    return answers;
  }

  // Each thread scans with a table of its own. The GIL guards the pool.
  std::unique_ptr<Searcher> take_searcher() {
    if (idle_.empty()) return std::make_unique<Searcher>(trie, most_table_bytes_);
    std::unique_ptr<Searcher> searcher = std::move(idle_.back());
    idle_.pop_back();
    return searcher;
  }

  py::function segmenter_;
  size_t most_table_bytes_, restarts_ = 0;
  std::vector<std::unique_ptr<Searcher>> idle_;
};

// Takes a contiguous int64 array as it is, and converts any other sequence of integers.
Array<int64_t> integers(py::handle values, py::ssize_t dimensions, const char* name) {
  Array<int64_t> array = py::reinterpret_steal<Array<int64_t>>(py::handle());
  if (Array<int64_t>::check_(values)) {
    array = py::reinterpret_borrow<Array<int64_t>>(values);
  } else {
    const py::array any(py::reinterpret_borrow<py::object>(values));
    if (any.size() && any.dtype().kind() != 'i' && any.dtype().kind() != 'u') {
      throw py::type_error(std::string(name) + " must be integers");
    }
    array = py::array_t<int64_t, py::array::c_style | py::array::forcecast>(any);
  }
  if (array.ndim() != dimensions) {
    throw py::value_error(std::string(name) + (dimensions == 1 ? " must have shape [B]" : " must have shape [B, M]"));
  }
  return array;
}

void require_same_rows(const py::array& states, const py::array& other, const char* name) {
  if (states.shape(0) != other.shape(0)) throw py::value_error(std::string(name) + " must have one row for each state");
}

// Calls last microseconds and keep the GIL, which is what makes the shared tables safe.
template <class Scorer>
class AnySteps {
 public:
  template <class... Arguments>
  explicit AnySteps(Arguments&&... arguments) : scorer_(std::forward<Arguments>(arguments)...) {}

  Array<int64_t> start(py::ssize_t count, const std::optional<std::vector<py::object>>& prompts) {
    if (prompts && static_cast<py::ssize_t>(prompts->size()) != count) {
      throw py::value_error("prompts must have one row for each state");
    }
    Array<int64_t> states(count);
    for (py::ssize_t row = 0; row < count; ++row) {
      std::vector<int64_t> prompt;
      if (prompts) {
        const auto ids = integers((*prompts)[row], 1, "a prompt");
        prompt.assign(ids.data(), ids.data() + ids.size());
      }
      states.mutable_at(row) = scorer_.start(prompt);
    }
    return states;
  }

  Array<float> score(py::handle given_states, py::handle given_candidates) {
    const auto states = integers(given_states, 1, "states"), candidates = integers(given_candidates, 2, "candidates");
    require_same_rows(states, candidates, "candidates");
    const py::ssize_t rows = candidates.shape(0), width = candidates.shape(1);
    Array<float> scores({rows, width});
    for (py::ssize_t row = 0; row < rows; ++row) {
      scorer_.score(states.data()[row], candidates.data() + row * width, width, scores.mutable_data() + row * width);
    }
    return scores;
  }

  Array<int64_t> advance(py::handle given_states, py::handle given_tokens) {
    const auto states = integers(given_states, 1, "states"), tokens = integers(given_tokens, 1, "tokens");
    require_same_rows(states, tokens, "tokens");
    Array<int64_t> next(states.shape(0));
    for (py::ssize_t row = 0; row < states.shape(0); ++row) {
      next.mutable_data()[row] = scorer_.advance(states.data()[row], tokens.data()[row]);
    }
    return next;
  }

 protected:
  Scorer scorer_;
};

template <class Bound>
py::class_<Bound> define_steps(py::module_& module, const char* name) {
  return py::class_<Bound>(module, name)
      .def("start", &Bound::start, "count"_a, "prompts"_a = py::none())
      .def("score", &Bound::score, "states"_a, "candidates"_a)
      .def("advance", &Bound::advance, "states"_a, "tokens"_a);
}

class Steps : public AnySteps<StepScorer> {
 public:
  Steps(const Matcher& matcher, const std::vector<std::string_view>& pieces, size_t size,
        const std::vector<int64_t>& fallback_ids, const std::vector<int64_t>& end_ids, float threshold,
        size_t most_table_bytes)
      : AnySteps(Vocabulary(matcher.trie, pieces, size, fallback_ids, end_ids, most_table_bytes), threshold) {}

  Array<uint8_t> banned_packed(py::handle given_states, bool as_last) {
    return packed(given_states, as_last ? Bans::Ends::Always : Bans::Ends::Never);
  }

  // The tokens that `lower` lowers.
  Array<uint8_t> lowered(py::handle given_states, bool as_last) { return packed(given_states, onward_ends(as_last)); }

  py::object banned(py::handle states) {
    const py::object unpack = py::module_::import("numpy").attr("unpackbits");
    return unpack(banned_packed(states, false), 1, scorer_.vocabulary_size(), "little").attr("view")("bool");
  }

  // Lowers the scores of the tokens that any of a row's states bans.
  void lower(py::handle given_states, Array<float> scores, bool as_last, float amount) {
    const auto states = integers(given_states, 2, "states");
    if (scores.ndim() != 2 || scores.shape(1) != static_cast<py::ssize_t>(scorer_.vocabulary_size())) {
      throw py::value_error("scores must have shape [B, vocabulary]");
    }
    require_same_rows(states, scores, "scores");
    const py::ssize_t width = states.shape(1);
    for (py::ssize_t row = 0; row < states.shape(0); ++row) {
      scorer_.lower(states.data() + row * width, width, onward_ends(as_last), amount, scores.mutable_data(row, 0));
    }
  }

  size_t restarts() const { return scorer_.restarts(); }

 private:
  static Bans::Ends onward_ends(bool as_last) { return as_last ? Bans::Ends::Always : Bans::Ends::InsideACharacter; }

  Array<uint8_t> packed(py::handle given_states, Bans::Ends ends) {
    const auto states = integers(given_states, 1, "states");
    const auto width = static_cast<py::ssize_t>(scorer_.mask_size());
    Array<uint8_t> masks({states.shape(0), width});
    for (py::ssize_t row = 0; row < states.shape(0); ++row) {
      const auto mask = scorer_.banned(states.data()[row], ends);
      std::copy(mask->begin(), mask->end(), masks.mutable_data() + row * width);
    }
    return masks;
  }
};

py::str string_of(const std::u32string& codes) {
  PyObject* string = PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, codes.data(), codes.size());
  if (!string) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(string);
}

std::shared_ptr<Classifier> make_classifier(std::shared_ptr<PieceTable> table, const Array<int8_t>& rows,
                                            const Array<int8_t>& recurrent, const Array<int32_t>& bias, uint16_t counted,
                                            const std::string& instructions) {
  if (static_cast<size_t>(rows.size()) != table->size * kGates || recurrent.size() != kUnits * kSums || bias.size() != kSums) {
    throw py::value_error("the weights do not fit the network");
  }
  Network network(rows.data(), table->size, recurrent.data(), bias.data(), instructions);
  return std::make_shared<Classifier>(std::move(table), std::move(network), counted);
}

// Fills each row of `chances` with a text's score and then its first outputs.
template <class Blocks>
void classify(const Classifier& classifier, Blocks block_at, Array<float>& chances) {
  const size_t count = chances.shape(0), width = chances.shape(1);
  if (width < 1 || width > 1 + kOutputs) throw py::value_error("the network has no such outputs");
  float* row = chances.mutable_data();
  for (size_t begin = 0; begin < count;) {
    const auto block = block_at(begin);
    const std::vector<Text>* texts;
    {
      py::gil_scoped_release unlocked;
      NetworkState cursor;
      texts = block.read();
      for (size_t at = 0; texts && at < texts->size(); ++at, row += width) {
        classifier.read((*texts)[at], cursor);
        row[0] = chance_of(classifier.logit_of(cursor.peaks));
        std::transform(cursor.peaks, cursor.peaks + width - 1, row + 1, chance_of);
      }
    }
    begin += checked(texts).size();
    if (PyErr_CheckSignals() < 0) throw py::error_already_set();
  }
}

constexpr size_t kWorthTheGil = 1000;  // characters; fewer are read sooner than the GIL could be won back

void define_classifier(py::module_& module) {
  module.def("instruction_sets", &instruction_sets);
  module.def("words_of", [](py::handle text, bool keeps_accents) {
    py::list words;
    for (const std::u32string& word : words_of(view_of(text.ptr()), keeps_accents)) words.append(string_of(word));
    return words;
  });

  py::class_<PieceTable, std::shared_ptr<PieceTable>>(module, "PieceTable")
      .def(py::init([](const py::list& pieces, bool keeps_accents) {
        std::vector<std::u32string> codes;
        for (py::handle piece : pieces) codes.push_back(codes_of(piece));
        return std::make_shared<PieceTable>(codes, keeps_accents);
      }))
      .def("pieces_of", [](const PieceTable& table, py::handle text) {
        const std::vector<Piece> pieces = pieces_of(view_of(text.ptr()), table);
        return Array<Piece>(pieces.size(), pieces.data());
      });

  py::class_<Classifier, std::shared_ptr<Classifier>>(module, "Classifier")
      .def(py::init(&make_classifier), "table"_a.none(false), "rows"_a, "recurrent"_a, "bias"_a, "counted"_a, "instructions"_a)
      .def(
          "score",
          [](const Classifier& classifier, const py::list& texts, size_t begin, Array<float> chances) {
            const size_t end = begin + chances.shape(0);
            classify(classifier, [&](size_t at) { return Block(texts, begin + at, end); }, chances);
          },
          "texts"_a, "begin"_a, "chances"_a.noconvert())
      .def(
          "score_utf8",
          [](const Classifier& classifier, const py::buffer& buffer, const Array<int64_t>& edges, Array<float> chances,
             const Scripts* scripts, Array<bool> foreign) {
            Utf8Buffer texts(buffer, edges, chances.shape(0), scripts, foreign);
            classify(classifier, [&](size_t at) { return texts.from(at); }, chances);
          },
          "data"_a, "edges"_a, "chances"_a.noconvert(), "scripts"_a, "foreign"_a.noconvert());

  py::class_<Tracer>(module, "Tracer")
      .def(py::init<std::shared_ptr<Classifier>, int32_t>(), "classifier"_a.none(false), "least"_a)
      .def_property_readonly("finished", &Tracer::finished)
      .def("read", [](Tracer& tracer, py::handle string, bool is_last) {
        const Text chunk = view_of(string.ptr());
        std::vector<std::tuple<uint32_t, size_t, size_t, float, float>> found;
        std::optional<py::gil_scoped_release> unlocked;
        if (chunk.size > kWorthTheGil) unlocked.emplace();
        for (const WordScore& word : tracer.read(chunk, is_last)) {
          found.emplace_back(word.place, word.start, word.end, chance_of(word.logit), chance_of(word.alone));
        }
        return found;
      });

  py::class_<TokenTexts, std::shared_ptr<TokenTexts>>(module, "TokenTexts")
      .def(py::init<const std::vector<std::string_view>&, std::shared_ptr<PieceTable>>(), "texts"_a, "table"_a.none(false));
  define_steps<AnySteps<Hypotheses>>(module, "Hypotheses")
      .def(py::init<std::shared_ptr<Classifier>, std::shared_ptr<TokenTexts>, size_t, float>(), "classifier"_a.none(false),
           "tokens"_a.none(false), "size"_a, "threshold"_a);
}

void define_scripts(py::module_& module) {
  module.def("script_of", [](py::handle text) { return script_of(view_of(text.ptr())); });
  py::class_<Scripts>(module, "Scripts")
      .def(py::init<const std::vector<std::string>&>())
      .def("foreign", [](const Scripts& scripts, const py::list& texts) {
        py::list places;
        for (size_t at = 0; at < texts.size(); ++at) {
          if (scripts.is_foreign(view_of(PyList_GET_ITEM(texts.ptr(), at)))) places.append(at);
        }
        return places;
      });
  py::class_<Tally>(module, "Tally")
      .def(py::init<const Scripts&>())
      .def("add", [](Tally& tally, py::handle chunk) { tally.add(view_of(chunk.ptr())); })
      .def_property_readonly("foreign_script", &Tally::foreign_script);
}

void quantize(Array<float> values, Array<uint8_t> codes, Array<float> scales, const std::optional<Array<float>>& factors,
              const std::optional<Array<float>>& bias) {
  const py::ssize_t rows = values.shape(0), width = values.shape(1);
  const bool gelu_fits = factors ? bias && factors->size() == rows && bias->size() == width : !bias;
  if (codes.size() != rows * width || scales.size() != rows || !gelu_fits) throw py::value_error("the shapes differ");
  float *from = values.mutable_data(), *found = scales.mutable_data();
  uint8_t* to = codes.mutable_data();
  py::gil_scoped_release unlocked;
  for (py::ssize_t row = 0; row < rows; ++row) {
    found[row] = quantize_row(from + row * width, width, factors ? factors->data()[row] : 1, bias ? bias->data() : nullptr,
                              to + row * width);
  }
}

}  // namespace
}  // namespace toxcls

PYBIND11_MODULE(_native, module) {
  using namespace toxcls;
  module.attr("UNICODE_VERSION") = unicode_version();
  module.def("is_blank", [](py::handle text) {
    const std::u32string codes = codes_of(text);
    return std::all_of(codes.begin(), codes.end(), [](char32_t code) {
      const Folded folded(code);
      return std::all_of(folded.begin(), folded.end(), [](Glyph glyph) { return is_skipped(Kind::Space, glyph.kind); });
    });
  });
  module.def("line_edges", [](const py::bytes& data, char newline) {
    const std::vector<int64_t> edges = line_edges(data, newline);
    return Array<int64_t>(edges.size(), edges.data());
  });

  module.def("quantize", &quantize, "values"_a.noconvert(), "codes"_a.noconvert(), "scales"_a.noconvert(),
             "factors"_a = py::none(), "bias"_a = py::none());

  define_scripts(module);
  py::class_<Matcher>(module, "Matcher")
      .def(py::init<const py::list&, const std::vector<float>&, const std::vector<bool>&, bool, py::function, size_t,
                    bool, bool>(),
           "entries"_a, "weights"_a, "turkic"_a, "look_alikes"_a, "segmenter"_a, py::pos_only(), py::kw_only(),
           "most_table_bytes"_a = Scanner::kMostTableBytes, "english"_a = false, "wildcards"_a = false)
      .def("score", &Matcher::score, "texts"_a, "begin"_a, "scores"_a.noconvert())
      .def("score_utf8", &Matcher::score_utf8, "data"_a, "edges"_a, "scores"_a.noconvert(), "scripts"_a, "foreign"_a.noconvert())
      .def("find", &Matcher::find)
      .def("follow", &Matcher::follow)
      .def_property_readonly("restarts", &Matcher::restarts);
  py::class_<Follower>(module, "Follower").def(py::init([](const Matcher& matcher) { return Follower(matcher.trie); }));

  define_steps<Steps>(module, "Steps")
      .def(py::init<const Matcher&, const std::vector<std::string_view>&, size_t, const std::vector<int64_t>&,
                    const std::vector<int64_t>&, float, size_t>(),
           "matcher"_a, "pieces"_a, "size"_a, "fallback_ids"_a, "end_ids"_a, "threshold"_a, py::pos_only(),
           py::kw_only(), "most_table_bytes"_a = StepScorer::kMostTableBytes)
      .def("banned", &Steps::banned, "states"_a)
      .def("banned_packed", &Steps::banned_packed, "states"_a, py::kw_only(), "as_last"_a = false)
      .def("lowered", &Steps::lowered)
      .def("lower", &Steps::lower, "states"_a, "scores"_a.noconvert(), "as_last"_a, "amount"_a)
      .def_property_readonly("restarts", &Steps::restarts);

  define_classifier(module);
}
