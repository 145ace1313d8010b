#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>
#include <vector>

namespace irlens {

std::future<void> in_background(std::function<void()> work) {
  // In WebAssembly no thread can start, and libc++ would wait for it for ever.
  const std::launch policy = std::thread::hardware_concurrency() > 1
                                 ? std::launch::async | std::launch::deferred
                                 : std::launch::deferred;
  return std::async(policy, std::move(work));
}

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t kMostThreads = 8;
  std::atomic<std::size_t> next = 0;
  const auto run = [&] {
    try {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 <
         std::min({count, kMostThreads, std::size_t{std::thread::hardware_concurrency()}}))
    helpers.push_back(in_background(run));
  run();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace irlens
