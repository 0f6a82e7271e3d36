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

inline void mark_foreign(const Scripts& scripts, const std::vector<Text>& texts, bool* foreign) {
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
inline const std::vector<Text>& checked(const std::vector<Text>* texts) {
  if (texts) return *texts;
  PyErr_SetString(PyExc_UnicodeError, "a text is not valid UTF-8");
  throw py::error_already_set();
}

}  // namespace toxcls::bindings
