#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

struct Tally {
  std::uint64_t nodes = 0;
  std::uint64_t weight_bytes = 0;
  std::uint64_t macs = 0;
  std::uint64_t nodes_without_macs = 0;  ///< Those that have some, in unknown number.

  void add(const Tally& other);
};

struct TensorTally {
  std::uint64_t tensors = 0;
  std::uint64_t elements = 0;
  std::uint64_t bytes = 0;

  void add(const Model& model, TensorId id);
};

struct OperatorRow {
  std::string_view op;
  Tally tally;
};

struct ElementRow {
  std::string name;
  Tally tally;  ///< Nodes by their first result; weights by their own type.
  std::uint64_t weights = 0;
};

/// Counts over the selected nodes of entry graphs and their control-flow bodies, or else of what
/// their delegates hold. Implied nodes do not count. A weight counts once, for its first user.
struct Statistics {
  enum class Within : std::uint8_t { program, delegates };

  Statistics(const Model& model, const Selection& selection, Within within = Within::program);

  Tally total;
  std::uint64_t delegate_calls = 0;
  std::uint64_t subgraphs = 0;         ///< Branches and bodies, whatever is selected.
  TensorTally parameters;              ///< Graph weights.
  TensorTally constants;               ///< The tensors of constant nodes.
  std::vector<OperatorRow> operators;  ///< Commonest first.
  std::vector<ElementRow> elements;
  std::vector<Tally> scopes;  ///< By ScopeId, inner scopes included.
};

}  // namespace irlens
