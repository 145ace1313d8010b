#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/weights/deviation.h"
#include "irlens/diff.h"

namespace irlens::matching {

/// Compares each pair of tensors once, and keeps account of those that it could not compare.
class WeightComparer {
 public:
  explicit WeightComparer(const DiffOptions& options) : options_(options) {}

  /// For tensors of one shape. Empty if they were not compared. What is no `weight` is compared
  /// even where weights are ignored.
  std::optional<Deviation> compare(const Reading& a, const Reading& b, bool is_weight);
  /// Puts them among Diff::weights, once.
  void list(const Reading& a, std::string_view name_a, const Reading& b, std::string_view name_b,
            const Deviation& found);
  std::size_t listed_count() const { return changes_.size(); }
  /// Takes back what a trial pairing of operands listed.
  void unlist_from(std::size_t count);
  bool has_met(int side, TensorId id) const { return met_[side].contains(id); }
  /// For a value that a redacted file does not hold.
  void note_left_out() { ++left_out_; }
  /// For a call of a module whose settings and weights a printout does not hold.
  void note_hidden_module() { ++hidden_modules_; }

  /// For a fact that a snapshot of an earlier revision does not record.
  void note_unrecorded() { has_unrecorded_ = true; }

  /// Fills in `weights`, and adds to `unknown` and `remarks`.
  void report(Diff& diff) &&;

 private:
  using Key = std::array<TensorId, 2>;
  struct Gap {
    std::size_t count = 0;
    std::string reason;  // That of the first.

    void add(std::string_view why) {
      if (count++ == 0) reason = why;
    }
  };

  std::optional<Deviation> measure(const Reading& a, const Reading& b, bool is_weight);

  const DiffOptions& options_;
  std::map<std::pair<Key, bool>, std::optional<Deviation>> known_;
  std::array<std::set<TensorId>, 2> met_;
  std::set<Key> listed_;
  std::vector<std::pair<Key, WeightChange>> changes_;
  Gap excused_;
  Gap unread_;
  std::size_t left_out_ = 0;
  std::size_t hidden_modules_ = 0;
  bool has_unrecorded_ = false;
  std::optional<bool> is_one_file_;
};

}  // namespace irlens::matching
