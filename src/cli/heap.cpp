#include "cli/heap.h"

#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace irlens::cli {

// Page faults are otherwise a third of the run time. Freed memory is kept for reuse, and past its
// first megabytes the heap gets huge pages.
void prepare_heap() {
#ifdef __GLIBC__
  constexpr int kHugePage = 2 << 20;
  constexpr int kLargestBlock = 32 << 20;
  constexpr int kReserve = 128 << 20;
  ::mallopt(M_MMAP_THRESHOLD, kLargestBlock);
  ::mallopt(M_TOP_PAD, kReserve);
  ::mallopt(M_TRIM_THRESHOLD, 2 * kReserve);
  char* start = static_cast<char*>(::sbrk(0));
  void* volatile grower = std::malloc(kHugePage);
  std::free(grower);
  start += kHugePage - reinterpret_cast<std::uintptr_t>(start) % kHugePage;
  if (char* end = static_cast<char*>(::sbrk(0)); end > start) {
    ::madvise(start, static_cast<std::size_t>(end - start), MADV_HUGEPAGE);
  }
#endif
}

}  // namespace irlens::cli
