// UTF-8 that is stored end to end, as in a file or an Arrow column.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "text/scripts.h"

namespace toxcls {

struct NotUtf8 : std::runtime_error {
  NotUtf8() : std::runtime_error("a text is not valid UTF-8") {}
};

struct Utf8Texts {
  std::string_view operator[](size_t at) const { return {data + edges[at], static_cast<size_t>(edges[at + 1] - edges[at])}; }
  size_t size() const { return count; }
  std::string_view bytes() const { return {data + edges[0], static_cast<size_t>(edges[count] - edges[0])}; }

  const char* data;
  const int64_t* edges;
  size_t count;
  const Scripts* scripts;  // unless it is null, a reader says in `foreign` which texts are mostly in others
  bool* foreign;
};

// The text lies in `codes`. Throws NotUtf8.
Text decoded(std::string_view bytes, std::u32string& codes);

// Fills `foreign`. It decodes, into `codes`, only the few texts that a rough count leaves in doubt.
void mark_foreign(const Utf8Texts& texts, std::u32string& codes);

struct Census {
  size_t newlines = 0, east_asian = 0;  // the second are Chinese characters and Korean syllables
};
extern Census (*const census_of)(std::string_view bytes);

// 0, and the place after each newline.
std::vector<int64_t> line_edges(std::string_view bytes, char newline);

}  // namespace toxcls
