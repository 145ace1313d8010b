#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "analysis/weights/deviation.h"
#include "diff/facts.h"

namespace irlens::diffing {

/// Compares each pair of tensors once, and counts in `gaps` those that it could not compare.
class WeightComparer {
 public:
  WeightComparer(const DiffOptions& options, Gaps& gaps) : options_(options), gaps_(gaps) {}

  /// For tensors of one shape. Empty if they were not compared. `--ignore-weights` skips only
  /// those with `is_weight`.
  std::optional<Deviation> compare(const Reading& a, const Reading& b, bool is_weight);
  bool was_compared(int side, TensorId id) const { return compared_[side].contains(id); }

  /// Adds two weights to the list of those that differ, unless they are on it.
  void list(WeightFacts weights);
  std::size_t listed_count() const { return listed_.size(); }
  /// Takes back what a trial pairing of operands listed.
  void unlist_from(std::size_t count);
  std::vector<WeightFacts> take_listed() && { return std::move(listed_); }

 private:
  using Key = std::array<TensorId, 2>;

  std::optional<Deviation> measure(const Reading& a, const Reading& b, bool is_weight);

  const DiffOptions& options_;
  Gaps& gaps_;
  std::map<std::pair<Key, bool>, std::optional<Deviation>> known_;
  std::array<std::set<TensorId>, 2> compared_;
  std::set<Key> listed_keys_;
  std::vector<WeightFacts> listed_;
  std::optional<bool> is_one_file_;
};

}  // namespace irlens::diffing
