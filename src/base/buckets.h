#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace irlens {

/// Items grouped by a small integer key, in two flat arrays: an adjacency list.
template <class T>
class Buckets {
 public:
  Buckets() = default;

  /// `produce(add)` calls `add(key, item)` for every item. It runs twice: to count, then to fill.
  template <class Produce>
  Buckets(std::size_t key_count, Produce produce) : starts_(key_count + 2, 0) {
    produce([&](std::size_t key, const T&) { ++starts_[key + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back());
    produce([&](std::size_t key, const T& item) { items_[starts_[key + 1]++] = item; });
    starts_.pop_back();
  }

  std::size_t size() const { return starts_.empty() ? 0 : starts_.size() - 1; }
  std::span<const T> all() const { return items_; }
  std::span<const T> operator[](std::size_t key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }
  std::span<T> operator[](std::size_t key) {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<T> items_;
};

}  // namespace irlens
