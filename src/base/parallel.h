#pragma once

#include <cstddef>
#include <functional>
#include <future>

namespace irlens {

/// Starts `work` on another thread. Without one, it runs when the result is asked for.
std::future<void> in_background(std::function<void()> work);

/// Calls `work` with each number below `count`, on all cores. Rethrows what one of them throws.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace irlens
