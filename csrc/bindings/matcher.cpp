// The word lists' matcher, for texts, streams and decoders.
#include <atomic>
#include <chrono>

#include "bindings/steps.h"
#include "bindings/texts.h"
#include "matcher/follower.h"
#include "matcher/searcher.h"
#include "matcher/step_scorer.h"

namespace toxcls::bindings {
namespace {

// Scanning threads each need the GIL for a moment between blocks. Sleeping for it and waking takes longer
// than that moment, so they first wait their turn awake. This is only a hint: the GIL is still the lock.
class Turn {
 public:
  ~Turn() { give(); }

  void take() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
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
          py::function segmenter, size_t most_table_bytes, bool is_strict, bool english, bool wildcards)
      : segmenter_(std::move(segmenter)), most_table_bytes_(most_table_bytes) {
    std::vector<Entry> entries;
    for (size_t at = 0; at < texts.size(); ++at) {
      entries.push_back({codes_of(texts[at]), weights.at(at), turkic.at(at)});
    }
    trie = std::make_shared<const Trie>(entries, Options{look_alikes, is_strict, english, wildcards});
  }

  void score(const py::list& texts, size_t begin, Array<float> scores) {
    const size_t end = begin + scores.size();
    score_blocks([&](size_t at) { return Block(texts, begin + at, end); }, scores);
  }

  void score_utf8(const py::buffer& buffer, const Array<int64_t>& edges, Array<float> scores, const Scripts* scripts,
                  Array<bool> foreign) {
    const Utf8Buffer all(buffer, edges, scores.size(), scripts, foreign);
    score_blocks([&](size_t at) { return all.from(at, 1 << 21); }, scores);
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
      std::vector<Occurrence> found;
      Doubts doubts;
      const size_t earlier_restarts = searcher->restarts();
      {
        py::gil_scoped_release unlocked;
        turn.give();
        doubts = searcher->search(block, locate, weights + begin, found);
        turn.take();
      }
      restarts_ += searcher->restarts() - earlier_restarts;
      keep_matches(found, resolve(doubts).data());
      for (const Occurrence& match : found) report(begin + match.text, match);
      begin += block.size();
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

class Steps : public AnySteps<StepScorer> {
 public:
  Steps(const Matcher& matcher, const std::vector<std::string_view>& pieces, size_t size,
        const std::vector<int64_t>& fallback_ids, const std::vector<int64_t>& end_ids, float threshold,
        size_t most_table_bytes)
      : AnySteps(Vocabulary(matcher.trie, pieces, size, fallback_ids, end_ids, most_table_bytes), threshold) {}

  Array<uint8_t> banned_packed(py::handle given_states, bool as_last) {
    const auto states = integers(given_states, 1, "states");
    const auto width = static_cast<py::ssize_t>(scorer_.mask_size());
    Array<uint8_t> masks({states.shape(0), width});
    for (py::ssize_t row = 0; row < states.shape(0); ++row) {
      const auto mask = scorer_.banned(states.data()[row], as_last);
      std::copy(mask->begin(), mask->end(), masks.mutable_data() + row * width);
    }
    return masks;
  }

  py::object banned(py::handle states) {
    const py::object unpack = py::module_::import("numpy").attr("unpackbits");
    return unpack(banned_packed(states, false), 1, scorer_.vocabulary_size(), "little").attr("view")("bool");
  }

  Array<bool> makes_final(py::handle given_states, py::handle given_candidates) {
    const auto states = integers(given_states, 1, "states"), candidates = integers(given_candidates, 2, "candidates");
    require_same_rows(states, candidates, "candidates");
    Array<bool> found({candidates.shape(0), candidates.shape(1)});
    for (py::ssize_t at = 0; at < found.size(); ++at) {
      found.mutable_data()[at] = scorer_.makes_final(states.data()[at / found.shape(1)], candidates.data()[at]);
    }
    return found;
  }

  size_t restarts() const { return scorer_.restarts(); }
};

}  // namespace

void define_matcher(py::module_& module) {
  py::class_<Matcher>(module, "Matcher")
      .def(py::init<const py::list&, const std::vector<float>&, const std::vector<bool>&, bool, py::function, size_t,
                    bool, bool, bool>(),
           "entries"_a, "weights"_a, "turkic"_a, "look_alikes"_a, "segmenter"_a, py::pos_only(), py::kw_only(),
           "most_table_bytes"_a = Scanner::kMostTableBytes, "is_strict"_a = false, "english"_a = false, "wildcards"_a = false)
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
      .def("makes_final", &Steps::makes_final)
      .def_property_readonly("restarts", &Steps::restarts);
}

}  // namespace toxcls::bindings
