#pragma once

#include <atomic>
#include <cstddef>

namespace irlens {

/// What the library is busy with, for the command to show. The words are static.
inline std::atomic<const char*> current_work = "";

inline void announce(const char* work) { current_work.store(work, std::memory_order_relaxed); }

/// Set once by a host that outlives Ctrl-C, as Python does. It throws to stop the work.
inline void (*stop_if_interrupted)() = nullptr;

/// For long loops. A unit of `work` is about what one node takes.
inline void checkpoint(std::size_t work = 1) {
  constexpr std::size_t kBetweenCalls = 1U << 14U;
  if (stop_if_interrupted == nullptr) return;
  thread_local std::size_t done = 0;
  done += work;
  if (done < kBetweenCalls) return;
  done = 0;
  stop_if_interrupted();
}

}  // namespace irlens
