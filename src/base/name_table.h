#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace irlens {

/// A hash table from borrowed names. Looking names up is most of reading a model, and
/// std::unordered_map spends that time on cache misses.
template <class T>
class NameTable {
 public:
  void reserve(std::size_t count) {
    entries_.reserve(count);
    if (2 * count > slots_.size()) rehash(std::bit_ceil(2 * count));
  }

  const T* find(std::string_view name) const {
    if (slots_.empty()) return nullptr;
    const Slot& slot = slots_[locate(name, hash_of(name))];
    return slot.entry == kEmpty ? nullptr : &entries_[slot.entry].second;
  }

  /// Starts to fetch the name's slot, for a lookup that comes soon.
  void prefetch(std::string_view name) const {
    if (!slots_.empty()) __builtin_prefetch(&slots_[hash_of(name) & (slots_.size() - 1)]);
  }

  /// The name's entry, which lasts until the next insertion, and whether it is new.
  std::pair<T&, bool> insert(std::string_view name, T value = {}) {
    if (2 * (entries_.size() + 1) > slots_.size())
      reserve(std::max<std::size_t>(8, 2 * entries_.size()));
    const std::uint32_t hash = hash_of(name);
    Slot& slot = slots_[locate(name, hash)];
    if (slot.entry != kEmpty) return {entries_[slot.entry].second, false};
    slot = {hash, static_cast<std::uint32_t>(entries_.size())};
    return {entries_.emplace_back(name, std::move(value)).second, true};
  }
  T& operator[](std::string_view name) { return insert(name).first; }

 private:
  static constexpr std::uint32_t kEmpty = UINT32_MAX;
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t entry = kEmpty;
  };

  static std::uint32_t hash_of(std::string_view name) {
    return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
  }

  std::size_t locate(std::string_view name, std::uint32_t hash) const {
    for (std::size_t i = hash;; ++i) {
      const Slot& slot = slots_[i &= slots_.size() - 1];
      if (slot.entry == kEmpty || (slot.hash == hash && entries_[slot.entry].first == name))
        return i;
    }
  }

  void rehash(std::size_t size) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
      if (slot.entry != kEmpty) slots_[locate(entries_[slot.entry].first, slot.hash)] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::vector<std::pair<std::string_view, T>> entries_;
};

}  // namespace irlens
