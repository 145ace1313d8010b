#pragma once

namespace irlens {

/// Sets up the heap for a process that grows quickly and ends soon.
void prepare_heap();

}  // namespace irlens
