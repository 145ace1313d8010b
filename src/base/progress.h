#pragma once

#include <atomic>

namespace irlens {

/// What the library is busy with, for the command to show. The words are static.
inline std::atomic<const char*> current_work = "";

inline void announce(const char* work) { current_work.store(work, std::memory_order_relaxed); }

}  // namespace irlens
