#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/cost/gap.h"
#include "analysis/cost/traffic_counts.h"
#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

class Costs;

/// The counts in one row of a table.
struct Tally {
  std::uint64_t nodes = 0;
  std::uint64_t weight_bytes = 0;
  std::uint64_t macs = 0;
  std::uint64_t nodes_without_macs = 0;  ///< Nodes whose work is wholly or partly missing.
  std::uint64_t unknown_weights = 0;     ///< Tensors of unknown size, and nodes with hidden ones.
  Traffic traffic;                       ///< Counted only for the tables.

  void add(const Tally& other);
  bool is_empty() const;
};

struct TensorTally {
  std::uint64_t tensors = 0;
  std::uint64_t elements = 0;
  std::uint64_t bytes = 0;

  void add(std::uint64_t more_elements, std::uint64_t more_bytes);
};

struct TallyRow {
  std::string name;
  Tally tally;
};

struct ModuleTally {
  Tally tally;
  std::uint64_t guessed_nodes = 0;  ///< Those for which the file names no module.
};

/// The entry graphs whose work and weights count. Where they are stages or optimization profiles of
/// one model, these are the graphs of the first one that has a selected node.
std::vector<GraphId> counted_entries(const Model& model, const Selection& selection);

/// Counts over the selected nodes. `nodes` are those of entry graphs and their control flow,
/// without implied ones. Weights and work also cover functions and payloads, but only one stage of
/// an ETRecord and one profile of an engine. A weight counts once, and work once for each run.
struct Statistics {
  /// What to count beside the totals: `nodes` and `apart`, or the tables. Both take a search for
  /// each weight's owner, and read a little of some weights.
  enum class Depth : std::uint8_t { totals, nodes, tables };

  Statistics(const Model& model, const Selection& selection, Depth depth = Depth::totals);
  Statistics(Costs& costs, Depth depth);

  Tally total;
  /// Why the MACs or the weights of `total` are incomplete. Empty if the figure is exact.
  std::vector<Gap> work_gaps;
  std::vector<Gap> weight_gaps;
  std::vector<Gap> traffic_gaps;
  std::uint64_t delegate_calls = 0;
  std::uint64_t subgraphs = 0;  ///< Branches and bodies, whatever is selected.
  TensorTally parameters;       ///< Graph weights, and all tensors in payloads.
  TensorTally constants;        ///< The tensors of constant nodes and attributes.
  Tally in_delegates;           ///< Its weights and work are in `total` too; its nodes are not.
  std::string_view variant;     ///< The stage or profile that is counted, if there are several.
  std::vector<TallyRow> ops;    ///< Node counts over all variants, commonest first.

  std::vector<Tally> nodes;  ///< By NodeId. A function's work and weights belong to its calls.

  // The tables. With `apart`, the rows of `operators` add up to `total`, and so do the outermost
  // `modules` with `no_module`.
  std::vector<TallyRow> operators;  ///< A call's row has what its function or payload holds.
  std::vector<TallyRow> apart;      ///< What belongs to no node, such as `(unused)`.
  std::vector<TallyRow> payload_operators;
  std::vector<TallyRow> elements;    ///< Nodes by their first result; weights by their own type.
  std::vector<ModuleTally> modules;  ///< By ScopeId, inner scopes included.
  Tally no_module;
};

}  // namespace irlens
