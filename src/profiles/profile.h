#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// What a profiler measured of one run of a model.
struct Profile {
  struct RecordedType {
    ElementType element = ElementType::unknown;
    std::vector<std::int64_t> dims;

    bool operator==(const RecordedType&) const = default;
  };

  explicit Profile(const Model& model) : nodes(model.nodes().size()) {}

  void add(NodeId id, double amount) { nodes[row(id)] = nodes[row(id)].value_or(0) + amount; }
  /// For a profiler whose figure for a loop or a call includes the nodes inside it.
  void subtract_nested(const Model& model);
  void divide_by(std::size_t runs);

  /// Otherwise all amounts are milliseconds.
  bool is_in_cycles = false;
  /// By NodeId, without the nodes inside it that have an amount of their own.
  std::vector<std::optional<double>> nodes;
  /// What joins no node, by a name for its row.
  std::map<std::string, double> unassigned;
  /// With the runtime's own work between kernels.
  std::optional<double> whole_run;
  /// How the amounts were obtained, as a sentence without its full stop.
  std::string method;
  std::vector<std::string> notes;

  /// Who ran each node, if the profiler says. The runtime's own is the fallback.
  std::map<NodeId, std::string> providers;
  std::string fallback_provider;
  /// Why some operators may have fallen back without it showing.
  std::string placement_gap;
  /// Empty for a value whose type varied.
  std::map<ValueId, std::optional<RecordedType>> types;
};

/// The runs that count are all but the first, unless there is only one.
constexpr std::size_t counted_runs(std::size_t runs) { return runs > 1 ? runs - 1 : 1; }
/// `the mean of 3 runs, after one for warming up`
std::string runs_text(std::size_t runs);

}  // namespace irlens
