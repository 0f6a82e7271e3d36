// Instructions that C++17 has no name for.
#pragma once

#include <cstddef>
#include <cstdint>

namespace toxcls {

// Asks for memory that will be read soon. Python's strings lie apart, where the processor cannot guess.
inline void prefetch([[maybe_unused]] const void* data, [[maybe_unused]] size_t bytes) {
#if defined(__GNUC__)
  for (size_t at = 0; at < bytes; at += 64) __builtin_prefetch(static_cast<const char*>(data) + at);
#endif
}

// Of a number that is not 0.
inline int lowest_bit(uint64_t bits) {
#ifdef __GNUC__
  return __builtin_ctzll(bits);
#else
  int place = 0;
  while (!(bits >> place & 1)) ++place;
  return place;
#endif
}

}  // namespace toxcls
