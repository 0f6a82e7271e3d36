#pragma once

#include <cstddef>

namespace toxcls {

// Asks for memory that will be read soon. Python's strings lie apart, where the processor cannot guess.
inline void prefetch([[maybe_unused]] const void* data, [[maybe_unused]] size_t bytes) {
#if defined(__GNUC__)
  for (size_t at = 0; at < bytes; at += 64) __builtin_prefetch(static_cast<const char*>(data) + at);
#endif
}

}  // namespace toxcls
