#include "os/heap.h"

#include <cstdint>
#include <cstdlib>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

constexpr std::size_t kHugePage = 2 << 20;

void use_huge_pages(void* block, std::size_t size) {
  const std::size_t skipped = kHugePage - (reinterpret_cast<std::uintptr_t>(block) % kHugePage);
  if (size >= skipped + kHugePage)
    ::madvise(static_cast<char*>(block) + skipped, size - skipped, MADV_HUGEPAGE);
}

}  // namespace

#ifdef IRLENS_REPLACE_NEW
// Large blocks lie outside the reserve that `prepare_heap` marks. The library's `delete` calls
// `free`. NOLINTBEGIN(misc-new-delete-overloads)
void* operator new(std::size_t size) {
  void* block = std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  if (size > kHugePage) use_huge_pages(block, size);
  return block;
}

void* operator new(std::size_t size, std::align_val_t alignment) {
  void* block = ::memalign(static_cast<std::size_t>(alignment), size);
  if (block == nullptr) throw std::bad_alloc();
  if (size > kHugePage) use_huge_pages(block, size);
  return block;
}
// NOLINTEND(misc-new-delete-overloads)
#endif
#endif

namespace irlens {

// Page faults are otherwise a third of the run time. Freed memory is kept for reuse, and past its
// first megabytes the heap gets huge pages.
void prepare_heap() {
#ifdef __GLIBC__
  constexpr int kLargestBlock = 32 << 20;
  constexpr int kReserve = 128 << 20;
  ::mallopt(M_MMAP_THRESHOLD, kLargestBlock);
  ::mallopt(M_TOP_PAD, kReserve);
  ::mallopt(M_TRIM_THRESHOLD, 2 * kReserve);
  char* start = static_cast<char*>(::sbrk(0));
  void* volatile grower = std::malloc(kHugePage);
  std::free(grower);
  use_huge_pages(start, static_cast<std::size_t>(static_cast<char*>(::sbrk(0)) - start));
#endif
}

}  // namespace irlens
