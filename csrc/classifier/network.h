// A GRU in whole numbers, so that every processor gives the same scores. docs/architecture.md has its equations.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "classifier/piece_table.h"

namespace toxcls {

constexpr size_t kUnits = 64, kGates = 3 * kUnits, kOutputs = 16, kSums = kGates + kOutputs;
constexpr int32_t kNoLogit = std::numeric_limits<int32_t>::min();

inline float chance_of(int32_t logit) { return static_cast<float>(1 / (1 + std::exp(logit / -1024.0))); }

// All that a sentence's verdict needs.
struct alignas(64) Evidence {
  int32_t peaks[kOutputs];    // the highest logits at the end of any of its words
  uint8_t units[2 * kUnits];  // each unit's highest value there, and then its last

  void forget() { std::fill_n(peaks, kOutputs, kNoLogit), std::fill_n(units, kUnits, 0); }
};

// Where the network stands in a text.
struct alignas(64) NetworkState {
  int32_t memory[kUnits];
  // The memory times the weights: the recurrent half of each gate, then the logits. They do not depend on the next
  // piece, so all the candidates of a hypothesis share them, and none needs a product of that size.
  int32_t sums[kSums];
  Evidence evidence;
};

struct Weights {
  struct alignas(64) Row {
    int8_t gates[kGates];
  };

  alignas(64) int8_t recurrent[kUnits / 4][kSums][4];  // as a dot-product instruction takes them
  alignas(64) int16_t columns[kSums][kUnits];          // the same, as a compiler can vectorise them by itself
  alignas(64) int32_t bias[kSums];
  alignas(64) int8_t verdict[kOutputs][2 * kUnits];  // of the evidence's units
  int32_t verdict_bias[kOutputs];
  LargeVector<Row> rows;  // each piece's half of the gates
};

class Network {
 public:
  // `recurrent` is [kUnits][kSums], and `bias` has the sums' and then the verdicts'. `instructions` is one of
  // `instruction_sets()`.
  Network(const int8_t* rows, size_t count, const int8_t* recurrent, const int8_t* verdict, const int32_t* bias,
          const std::string& instructions);

  const NetworkState& start() const { return start_; }
  const void* row_of(Piece piece) const { return &weights_->rows[number_of(piece)]; }

  // Works out the sums from the memory.
  void project(NetworkState& cursor) const { kernels_.project(*weights_, cursor); }
  void read(NetworkState& cursor, const Piece* pieces, size_t count) const { kernels_.read(*weights_, cursor, pieces, count); }
  // Gives the evidence that `read` would leave, for less work.
  void try_out(const NetworkState& cursor, const Piece* pieces, size_t count, Evidence& evidence) const {
    kernels_.try_out(*weights_, cursor, pieces, count, evidence);
  }
  // One output's logit for the sentence: its peak, corrected by all the words, the later ones too.
  int32_t verdict(const Evidence& evidence, size_t output) const {
    return evidence.peaks[output] == kNoLogit ? kNoLogit : kernels_.verdict(*weights_, evidence, output);
  }
  // The chance of a text that is this piece alone.
  float chance_alone(Piece piece) const {
    Evidence evidence;
    try_out(start_, &(piece |= kAsked), 1, evidence);
    return chance_of(verdict(evidence, 0));
  }

  struct Kernels {
    void (*project)(const Weights&, NetworkState&);
    void (*read)(const Weights&, NetworkState&, const Piece*, size_t);
    void (*try_out)(const Weights&, const NetworkState&, const Piece*, size_t, Evidence&);
    int32_t (*verdict)(const Weights&, const Evidence&, size_t);
  };

 private:
  std::shared_ptr<Weights> weights_ = std::make_shared<Weights>();  // so that a copy is cheap
  NetworkState start_{};
  Kernels kernels_;
};

}  // namespace toxcls
