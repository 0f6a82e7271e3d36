// A vector for a table of megabytes that is read at random. On small pages, nearly every read would miss the TLB.
#pragma once

#include <new>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace toxcls {

template <class T>
struct LargePages {
  using value_type = T;
  static constexpr size_t kPage = 1 << 21;

  LargePages() = default;
  template <class Other>
  LargePages(const LargePages<Other>&) {}

  T* allocate(size_t count) {
    const size_t unit = unit_for(count), bytes = (count * sizeof(T) + unit - 1) / unit * unit;
    void* memory = ::operator new(bytes, std::align_val_t{unit});
#ifdef MADV_HUGEPAGE
    if (unit == kPage) madvise(memory, bytes, MADV_HUGEPAGE);  // only a hint
#endif
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, size_t count) { ::operator delete(memory, std::align_val_t{unit_for(count)}); }

  bool operator==(const LargePages&) const { return true; }
  bool operator!=(const LargePages&) const { return false; }

 private:
  static size_t unit_for(size_t count) { return count * sizeof(T) >= kPage / 4 ? kPage : 64; }
};

template <class T>
using LargeVector = std::vector<T, LargePages<T>>;

}  // namespace toxcls
