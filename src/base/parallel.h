#pragma once

#include <cstddef>
#include <functional>

namespace irlens {

/// Calls `work` with each number below `count`, on all cores. Rethrows what one of them throws.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace irlens
