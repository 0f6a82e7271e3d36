// Python's strings and buffers as the core's texts, read in place.
#pragma once

#include "bindings/module.h"
#include "intrinsics.h"
#include "text/scripts.h"
#include "text/utf8.h"

namespace toxcls::bindings {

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

inline std::u32string codes_of(py::handle string) {
  const Text text = view_of(string.ptr());
  std::u32string codes(text.size, 0);
  for (size_t at = 0; at < text.size; ++at) codes[at] = text[at];
  return codes;
}

inline std::string_view bytes_of(const py::buffer_info& buffer) {
  const bool is_flat = buffer.ndim == 1 && buffer.itemsize == 1 && (buffer.size < 2 || buffer.strides[0] == 1);
  if (!is_flat) throw py::value_error("the bytes must lie in one row");
  return {static_cast<const char*>(buffer.ptr), static_cast<size_t>(buffer.size)};
}

// A run of a list's strings, read in place and kept alive while the GIL is released.
class Block : public std::vector<Text> {
 public:
  Block(const py::list& list, size_t begin, size_t end) {
    if (end > list.size()) throw py::value_error("the list of texts changed size while it was being scored");
    const size_t expected = std::min<size_t>(end - begin, 4096);
    reserve(expected);
    owners_.reserve(expected);
    PyObject** items = PySequence_Fast_ITEMS(list.ptr());
    for (size_t at = begin, characters = 0; at < end && characters < kCharacters; ++at) {
      if (at + kAhead < end) prefetch(items[at + kAhead], 128);
      const Text text = view_of(items[at]);
      Text& added = emplace_back();  // field by field: a copy of the whole would stall on the stores just made
      added.data = text.data, added.size = text.size, added.width = text.width;
      owners_.push_back(py::reinterpret_borrow<py::object>(items[at]));
      characters += text.size + 16;
    }
  }

 private:
  static constexpr size_t kCharacters = 1 << 18, kAhead = 16;
  std::vector<py::object> owners_;
};

// Texts that are stored end to end as UTF-8, with a place to say which are in other scripts.
class Utf8Buffer {
 public:
  Utf8Buffer(const py::buffer& buffer, const Array<int64_t>& edges, size_t count, const Scripts* scripts, Array<bool>& foreign)
      : bytes_(buffer.request()), edges_(edges.data(), edges.data() + edges.size()), scripts_(scripts), foreign_(foreign.mutable_data()) {
    if (static_cast<size_t>(foreign.size()) != count) throw py::value_error("`foreign` needs a place for each text");
    if (edges_.size() != count + 1 || edges_[0] < 0 || edges_[count] > static_cast<int64_t>(bytes_of(bytes_).size()) ||
        !std::is_sorted(edges_.begin(), edges_.end())) {
      throw py::value_error("the edges do not fit the bytes");
    }
  }

  // The texts from `at` on that start within so many bytes.
  Utf8Texts from(size_t at, int64_t bytes) const {
    const auto first = edges_.begin() + at, last = std::lower_bound(first, edges_.end() - 1, *first + bytes);
    const auto count = static_cast<size_t>(std::min<int64_t>(last - first, bytes / 16));
    return {bytes_of(bytes_).data(), &*first, count, scripts_, foreign_ + at};
  }

 private:
  const py::buffer_info bytes_;
  const std::vector<int64_t> edges_;  // a copy, which no other thread can change
  const Scripts* const scripts_;
  bool* const foreign_;
};

}  // namespace toxcls::bindings
