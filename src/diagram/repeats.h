#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "diagram/outline.h"
#include "dialects/operators.h"
#include "model/series.h"

namespace irlens::diagram {

/// A name around its last number: `layers.12` is `layers.`, 12 and nothing.
struct NumberedName {
  std::string_view before;
  std::uint64_t number = 0;
  std::string_view after;
};
std::optional<NumberedName> split_at_number(std::string_view name);

/// `layers.0–31 ×32`
std::string range_label(std::string_view first, std::string_view last, std::size_t count);

class RepeatFinder {
 public:
  /// With a series, modules are alike only if their numbers are equal too.
  RepeatFinder(const Model& model, const Series* series);

  /// Replaces each row of alike, consecutively numbered modules among a part's children by one
  /// repeat. Returns whether there was any.
  bool gather(Outline& outline, Part& part);

 private:
  std::uint64_t fingerprint(const Outline& outline, const Part& block);
  std::uint64_t mix_figures(std::uint64_t hash, NodeId id, std::uint64_t identity) const;

  const Model& model_;
  const Series* series_;
  Operators operators_;
};

/// For each node of a later block of a repeat, its counterpart in the first block.
std::vector<NodeId> counterparts(const Model& model, const std::vector<ScopeId>& scopes,
                                 const Outline& outline, const Part& first, const Part& later);

}  // namespace irlens::diagram
