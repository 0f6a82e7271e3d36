#include "classifier/network.h"

#include <algorithm>
#include <stdexcept>

#include "classifier/products.h"

namespace toxcls {
namespace {

// A gate or a unit of memory runs from 0 to kOne. A weight or an entry of a row counts in 64ths.
constexpr int32_t kOne = 1 << 13, kFullest = 127 * 64;
constexpr int32_t kLargestBias = 1 << 19;  // so that a sum times a gate fits 32 bits

inline int32_t within(int32_t value, int32_t highest) { return std::min(std::max(value, 0), highest); }

// `before` and `after` may be the same.
inline void remember(const int8_t* __restrict row, const int32_t* __restrict sums, const int32_t* before,
                     int32_t* after) {
  alignas(64) int32_t memory[kUnits];
  for (size_t at = 0; at < kUnits; ++at) {
    const int32_t reset = within(row[at] * 128 + sums[at], kOne);
    const int32_t update = within(row[kUnits + at] * 128 + sums[kUnits + at], kOne);
    const int32_t fresh = within(row[2 * kUnits + at] * 128 + ((reset >> 3) * sums[2 * kUnits + at] >> 10), kFullest);
    memory[at] = before[at] + (update * (fresh - before[at]) >> 13);
  }
  for (size_t at = 0; at < kUnits; ++at) after[at] = memory[at];
}

template <class Product, size_t First>
inline void project_from(const Weights& weights, NetworkState& cursor) {
  uint8_t* bytes = cursor.evidence.units + kUnits;
  for (size_t at = 0; at < kUnits; ++at) bytes[at] = static_cast<uint8_t>((cursor.memory[at] + 32) >> 6);
  Product::template multiply<First>(weights, bytes, cursor.sums);
}

// `before` may be the cursor's own evidence.
inline void gather(const Evidence& before, NetworkState& cursor, Piece piece) {
  const int32_t ceiling = piece & kAsked ? std::numeric_limits<int32_t>::max() : kNoLogit;
  const uint8_t mask = piece & kAsked ? 255 : 0;
  alignas(64) int32_t peaks[kOutputs];
  alignas(64) uint8_t units[kUnits];
#pragma GCC unroll 1  // once unrolled, it is no longer made into vectors
  for (size_t at = 0; at < kOutputs; ++at) peaks[at] = std::max(before.peaks[at], std::min(cursor.sums[kGates + at], ceiling));
  for (size_t at = 0; at < kUnits; ++at) units[at] = std::max<uint8_t>(before.units[at], cursor.evidence.units[kUnits + at] & mask);
  std::memcpy(cursor.evidence.peaks, peaks, sizeof peaks);
  std::memcpy(cursor.evidence.units, units, sizeof units);
}

template <class Product>
struct Walks {
  static void project(const Weights& weights, NetworkState& cursor) { project_from<Product, 0>(weights, cursor); }

  static void read(const Weights& weights, NetworkState& cursor, const Piece* pieces, size_t count) {
    for (size_t at = 0; at < count; ++at) {
      remember(weights.rows[number_of(pieces[at])].gates, cursor.sums, cursor.memory, cursor.memory);
      project_from<Product, 0>(weights, cursor);
      gather(cursor.evidence, cursor, pieces[at]);
    }
  }

  static void try_out(const Weights& weights, const NetworkState& cursor, const Piece* pieces, size_t count, Evidence& evidence) {
    NetworkState own;
    const NetworkState* last = &cursor;
    for (size_t at = 0; at < count; ++at, last = &own) {
      remember(weights.rows[number_of(pieces[at])].gates, last->sums, last->memory, own.memory);
      at + 1 < count ? project_from<Product, 0>(weights, own) : project_from<Product, kGates>(weights, own);
      gather(last->evidence, own, pieces[at]);
    }
    evidence = last->evidence;
  }

  static int32_t verdict(const Weights& weights, const Evidence& evidence, size_t output) {
    int32_t sum = evidence.peaks[output] + weights.verdict_bias[output];
    for (size_t at = 0; at < 2 * kUnits; ++at) sum += weights.verdict[output][at] * evidence.units[at];
    return sum;
  }
};

#ifdef TOXCLS_X86
template <size_t Run, class Narrow = Walks<Avx2Product<Run>>>
Network::Kernels avx2_kernels() {
  return {with_avx2<Narrow::project>, with_avx2<Narrow::read>, with_avx2<Narrow::try_out>, with_avx2<Narrow::verdict>};
}
#endif

Network::Kernels kernels_for(const std::string& instructions, [[maybe_unused]] const int8_t* recurrent) {
  const std::vector<std::string> present = instruction_sets();
  if (!std::count(present.begin(), present.end(), instructions)) throw std::invalid_argument("no such instructions here");
#ifdef TOXCLS_X86
  using Wide = Walks<Avx512Product>;
  if (instructions == "avx512") {
    return {with_avx512<Wide::project>, with_avx512<Wide::read>, with_avx512<Wide::try_out>, with_avx512<Wide::verdict>};
  }
  if (instructions == "avx2") return Avx2Product<8>::cannot_overflow(recurrent) ? avx2_kernels<8>() : avx2_kernels<1>();
#elif defined(TOXCLS_NEON)
  using Neon = Walks<NeonProduct>;
  if (instructions == "neon") return {Neon::project, Neon::read, Neon::try_out, Neon::verdict};
#endif
  using Plain = Walks<PlainProduct>;
  return {Plain::project, Plain::read, Plain::try_out, Plain::verdict};
}

}  // namespace

Network::Network(const int8_t* rows, size_t count, const int8_t* recurrent, const int8_t* verdict, const int32_t* bias,
                 const std::string& instructions)
    : kernels_(kernels_for(instructions, recurrent)) {
  const auto is_too_large = [](int32_t each) { return each < -kLargestBias || each > kLargestBias; };
  if (std::any_of(bias, bias + kSums + kOutputs, is_too_large)) throw std::invalid_argument("a bias is out of range");
  weights_->rows.resize(count);
  std::memcpy(weights_->rows.data(), rows, count * kGates);
  std::memcpy(weights_->verdict, verdict, sizeof weights_->verdict);
  std::copy_n(bias + kSums, kOutputs, weights_->verdict_bias);
  for (size_t at = 0; at < kSums; ++at) {
    weights_->bias[at] = bias[at];
    for (size_t unit = 0; unit < kUnits; ++unit) {
      weights_->columns[at][unit] = weights_->recurrent[unit / 4][at][unit % 4] = recurrent[unit * kSums + at];
    }
  }
  project(start_);
  start_.evidence.forget();
}

}  // namespace toxcls
