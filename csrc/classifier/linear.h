// A transformer's linear layer, on weights that were packed beforehand as floats, 16-bit numbers or bytes.
// Each row of the input is rounded with a scale of its own, so its result does not depend on the other rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace toxcls {

constexpr size_t kPanel = 16, kPanelsAtOnce = 4;  // columns side by side; the weights are padded to whole blocks

template <class Weight>
struct Linear {
  // [panel][group][column]: four bytes, which are the weights of one, two or four inputs.
  // A column of int16_t is about 32,767 long, and an int8_t is from -63 to 63, so that no sum overflows.
  const Weight* weights;
  const float *scales, *sums, *bias;  // of each column
  size_t groups, width, columns;
  bool ends_in_gelu;

  // From [rows][width] to [rows][columns]. `instructions` is one of `instruction_sets`.
  void apply(const float* inputs, size_t rows, float* outputs, const std::string& instructions, size_t threads) const;
};

}  // namespace toxcls
