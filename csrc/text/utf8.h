// Reads UTF-8 that is stored end to end, as in a file or an Arrow column, into texts that the scanner can read.
#pragma once

#include <string_view>
#include <vector>

#include "text/unicode.h"

namespace toxcls {

class Utf8Texts {
 public:
  // Text i is data[edges[i] : edges[i + 1]]. Stops after enough for one scan; false if a text is not UTF-8.
  bool read(const uint8_t* data, const int64_t* edges, size_t count);

  std::vector<Text> texts;

 private:
  void add_narrow(size_t size);
  bool add(const uint8_t* from, const uint8_t* end);

  std::vector<uint16_t> narrow_;
  size_t used_ = 0;
  std::vector<std::vector<uint32_t>> wide_;  // the few texts with a character outside the BMP
};

// 0, and the place after each newline.
std::vector<int64_t> line_edges(std::string_view bytes, char newline);

}  // namespace toxcls
