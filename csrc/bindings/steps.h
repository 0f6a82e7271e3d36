// `start`, `score` and `advance`, which the matcher and the classifier both give to a decoder.
#pragma once

#include <optional>

#include "bindings/module.h"

namespace toxcls::bindings {

// A tensor may lie on a device.
inline py::object on_host(py::handle values) {
  return py::hasattr(values, "is_cpu") ? values.attr("numpy")("force"_a = true) : py::reinterpret_borrow<py::object>(values);
}

// Takes a contiguous int64 array as it is, and converts any other sequence of integers.
inline Array<int64_t> integers(py::handle values, py::ssize_t dimensions, const char* name) {
  Array<int64_t> array = py::reinterpret_steal<Array<int64_t>>(py::handle());
  if (Array<int64_t>::check_(values)) {
    array = py::reinterpret_borrow<Array<int64_t>>(values);
  } else {
    const py::array any(on_host(values));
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

inline void require_same_rows(const py::array& states, const py::array& other, const char* name) {
  if (states.shape(0) != other.shape(0)) throw py::value_error(std::string(name) + " must have one row for each state");
}

// Calls last microseconds and keep the GIL, which is what makes the shared tables safe.
template <class Scorer>
class AnySteps {
 public:
  template <class... Arguments>
  explicit AnySteps(Arguments&&... arguments) : scorer_(std::forward<Arguments>(arguments)...) {}

  Array<int64_t> start(py::ssize_t count, py::handle given) {
    std::optional<py::list> prompts;
    if (!given.is_none()) prompts = py::list(on_host(given));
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

}  // namespace toxcls::bindings
