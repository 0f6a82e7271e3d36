#include "classifier/linear.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <memory>
#include <type_traits>

#include "instructions.h"
#include "intrinsics.h"

#ifdef TOXCLS_X86
#include <dlfcn.h>
#include <immintrin.h>
#endif

namespace toxcls {
namespace {

inline int32_t bits_at(const void* place) {
  int32_t bits;
  std::memcpy(&bits, place, sizeof bits);
  return bits;
}

// Each instruction set says how large a tile its registers hold, and adds one group of inputs to a vector of sums.
struct Plain {
  static constexpr size_t kRows = 1, kPanels = 1, kLanes = 1;
  template <class Sum, class Code, class Weight>
  static void add(Sum& sum, const Code* codes, const Weight* weights) {
    for (size_t at = 0; at < 4 / sizeof(Weight); ++at) sum += codes[at] * weights[at];
  }
  using Floats = float;
  using Integers = int32_t;
  template <class Work>
  static void run(const Work& work, size_t part) { work(part); }
};

#ifdef TOXCLS_X86
struct Avx2 {
  static constexpr size_t kRows = 6, kPanels = 1, kLanes = 8;
  using Floats = float __attribute__((vector_size(32)));
  using Integers = int32_t __attribute__((vector_size(32)));
  TOXCLS_FOR_AVX2 static void add(Floats& sum, const float* codes, const float* weights) {
    sum = _mm256_fmadd_ps(_mm256_set1_ps(*codes), _mm256_loadu_ps(weights), sum);
  }
  template <class Code, class Weight>
  TOXCLS_FOR_AVX2 static void add(Integers& sum, const Code* codes, const Weight* weights) {
    const __m256i ours = _mm256_set1_epi32(bits_at(codes)), theirs = _mm256_loadu_si256((const __m256i*)weights);
    sum += (Integers)(sizeof(Code) == 2 ? _mm256_madd_epi16(ours, theirs)
                                        : _mm256_madd_epi16(_mm256_maddubs_epi16(ours, theirs), _mm256_set1_epi16(1)));
    asm("" : "+x"(sum));  // or GCC makes every product before it adds any, and runs out of registers
  }
  template <class Work>
  TOXCLS_FOR_AVX2 TOXCLS_WHOLE static void run(const Work& work, size_t part) { work(part); }
};

struct Avx512 {
  static constexpr size_t kRows = 6, kPanels = kPanelsAtOnce, kLanes = 16;
  using Floats = float __attribute__((vector_size(64)));
  using Integers = int32_t __attribute__((vector_size(64)));
  TOXCLS_FOR_AVX512 static void add(Floats& sum, const float* codes, const float* weights) {
    sum = _mm512_fmadd_ps(_mm512_set1_ps(*codes), _mm512_loadu_ps(weights), sum);
  }
  template <class Code, class Weight>
  TOXCLS_FOR_AVX512 static void add(Integers& sum, const Code* codes, const Weight* weights) {
    const __m512i ours = _mm512_set1_epi32(bits_at(codes)), theirs = _mm512_loadu_si512(weights);
    sum = (Integers)(sizeof(Code) == 2 ? _mm512_dpwssd_epi32((__m512i)sum, ours, theirs)
                                       : _mm512_dpbusd_epi32((__m512i)sum, ours, theirs));
  }
  template <class Work>
  TOXCLS_FOR_AVX512 TOXCLS_WHOLE static void run(const Work& work, size_t part) { work(part); }
};
#endif

// On the threads of torch's OpenMP, which would spin between its own calls beside any that we started.
template <class Set, class Work>
void in_parts(size_t parts, const Work& work) {
  std::atomic<size_t> next{0};
  auto take = [&] {
    for (size_t part; (part = next++) < parts;) Set::run(work, part);
  };
#ifdef TOXCLS_X86
  using Parallel = void(void (*)(void*), void*, unsigned, unsigned);
  static const auto parallel = reinterpret_cast<Parallel*>(dlsym(RTLD_DEFAULT, "GOMP_parallel"));
  if (parallel && parts > 1) parallel([](void* own) { (*static_cast<decltype(take)*>(own))(); }, &take, parts, 0);
#endif
  take();
}

// Within 0.00001, by formula 7.1.28 of Abramowitz and Stegun for erf.
inline float gelu(float value) {
  const float size = std::abs(value), x = size * 0.70710678f;
  float sum = 0.0000430638f;
  for (float term : {0.0002765672f, 0.0001520143f, 0.0092705272f, 0.0422820123f, 0.0705230784f, 1.0f}) sum = sum * x + term;
  for (int twice = 0; twice < 4; ++twice) sum *= sum;
  return 0.5f * (value + size - size / sum);
}

// Value i is about codes[i] * scale + lowest. A NaN or an infinity spoils the scale, and so shows.
struct Range {
  float scale, lowest;
};

template <class Code>
Range rounded(const float* __restrict values, size_t size, Code* __restrict codes) {
  if constexpr (std::is_same_v<Code, float>) {
    std::copy_n(values, size, codes);
    return {1, 0};
  }
  constexpr size_t kSide = 32;  // a compiler vectorises sums of floats only where they are written side by side
  float squares[kSide] = {}, lows[kSide] = {}, highs[kSide] = {};
  const auto see = [&](size_t at, float value) {
    squares[at] += value * value, lows[at] = lows[at] < value ? lows[at] : value, highs[at] = highs[at] > value ? highs[at] : value;
  };
  for (size_t first = 0; first + kSide <= size; first += kSide) {
#pragma GCC unroll 1
    for (size_t at = 0; at < kSide; ++at) see(at, values[first + at]);
  }
  for (size_t at = size / kSide * kSide; at < size; ++at) see(0, values[at]);
  float square = 1e-30f, low = 0, high = 1e-20f;
  for (size_t at = 0; at < kSide; ++at) square += squares[at], low = std::min(low, lows[at]), high = std::max(high, highs[at]);
  // By Cauchy and Schwarz, the product of two vectors that are each 32,767 long fits 32 bits.
  const Range range = sizeof(Code) == 2 ? Range{std::sqrt(square) / 32767, 0} : Range{(high - low) / 255 + 0 * square, low};
  const float inverse = 1 / range.scale;
  for (size_t at = 0; at < size; ++at) {
    const float moved = (values[at] - range.lowest) * inverse + 12582912.0f;  // which leaves it, rounded, in the lowest bits
    codes[at] = static_cast<Code>(bits_at(&moved));
  }
  return range;
}

template <class Set, class Weight>
struct Product {
  using Code = std::conditional_t<sizeof(Weight) == 1, uint8_t, Weight>;
  using Sum = std::conditional_t<sizeof(Weight) == 4, float, int32_t>;
  using Vector = std::conditional_t<sizeof(Weight) == 4, typename Set::Floats, typename Set::Integers>;
  static constexpr size_t kGroup = 4 / sizeof(Weight), kColumns = Set::kPanels * kPanel, kVectors = kColumns / Set::kLanes;
  static constexpr size_t kAhead = Set::kPanels > 1 ? 128 : 64;  // the most bytes that are fetched with each group

  const Linear<Weight>& layer;
  const size_t rows, stride = layer.groups * kGroup;
  const std::unique_ptr<Code[]> codes{new Code[rows * stride]};
  const std::unique_ptr<Range[]> ranges{new Range[rows]};

  void run(const float* inputs, float* outputs, size_t threads) {
    in_parts<Set>(threads, [&](size_t part) {
      for (size_t row = rows * part / threads; row < rows * (part + 1) / threads; ++row) {
        ranges[row] = rounded(inputs + row * layer.width, layer.width, &codes[row * stride]);
        std::fill_n(codes.get() + row * stride + layer.width, stride - layer.width, 0);
      }
    });
    const size_t blocks = (layer.columns + kColumns - 1) / kColumns, tiles = (rows + Set::kRows - 1) / Set::kRows;
    in_parts<Set>(threads, [&](size_t part) {
      for (size_t block = blocks * part / threads; block < blocks * (part + 1) / threads; ++block) {
        // A short text waits for memory, so each tile fetches its share of the next block.
        const Weight* next = layer.weights + std::min(block + 1, blocks - 1) * kColumns * stride;
        const size_t step = std::min(kAhead / sizeof(Weight), kColumns * kGroup / tiles);
        for (size_t at = 0; at < tiles; ++at) {
          tile<Set::kRows>(at * Set::kRows, block * kColumns, next + at * step * layer.groups, step, outputs);
        }
      }
    });
  }

  template <size_t Rows>
  void tile(size_t first_row, size_t first_column, const Weight* ahead, size_t step, float* outputs) const {
    if constexpr (Rows > 1) {
      if (first_row + Rows > rows) return tile<Rows - 1>(first_row, first_column, ahead, step, outputs);
    }
    Vector vectors[Rows * kVectors] = {};
    const Code* own = &codes[first_row * stride];
    const Weight* weights = layer.weights + first_column * stride;
    for (const Code* end = own + stride; own < end; own += kGroup, weights += kPanel * kGroup, ahead += step) {
      prefetch(ahead, kAhead);
#pragma GCC unroll 24
      for (size_t at = 0; at < Rows * kVectors; ++at) {
        const size_t column = at % kVectors * Set::kLanes;
        Set::add(vectors[at], own + at / kVectors * stride, weights + column / kPanel * kPanel * stride + column % kPanel * kGroup);
      }
    }
    Sum sums[Rows][kColumns];
#pragma GCC unroll 24
    for (size_t at = 0; at < Rows * kVectors; ++at) {
      const Vector one = vectors[at];  // a copy, so that the array may stay in registers
      std::memcpy(&sums[at / kVectors][at % kVectors * Set::kLanes], &one, sizeof one);
    }
    for (size_t row = 0; row < Rows; ++row) finish(sums[row], first_row + row, first_column, outputs);
  }

  void finish(const Sum* sums, size_t row, size_t first, float* outputs) const {
    const auto [scale, lowest] = ranges[row];
    float values[kColumns];
    for (size_t at = 0; at < kColumns; ++at) {
      values[at] = (sums[at] * scale + layer.sums[first + at] * lowest) * layer.scales[first + at] + layer.bias[first + at];
    }
    if (layer.ends_in_gelu) std::transform(values, values + kColumns, values, [](float value) { return gelu(value); });
    float* to = outputs + row * layer.columns + first;
    first + kColumns <= layer.columns ? std::copy_n(values, kColumns, to) : std::copy_n(values, layer.columns - first, to);
  }
};

}  // namespace

template <class Weight>
void Linear<Weight>::apply(const float* inputs, size_t rows, float* outputs, const std::string& instructions, size_t threads) const {
  if (!rows) return;
#ifdef TOXCLS_X86
  if (instructions == "avx512") return Product<Avx512, Weight>{*this, rows}.run(inputs, outputs, threads);
  if (instructions == "avx2") return Product<Avx2, Weight>{*this, rows}.run(inputs, outputs, threads);
#endif
  Product<Plain, Weight>{*this, rows}.run(inputs, outputs, threads);
}

template struct Linear<float>;
template struct Linear<int16_t>;
template struct Linear<int8_t>;

}  // namespace toxcls
