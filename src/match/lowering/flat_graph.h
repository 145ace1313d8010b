#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/weights/weight_forms.h"
#include "base/buckets.h"
#include "dialects/primitives.h"
#include "match/features.h"

// One graph as the matcher of lowerings sees it: payloads, fusions and calls are inlined, and each
// operator is decomposed into primitives.
namespace irlens::matching {

using Index = std::uint32_t;
constexpr Index kNoIndex = UINT32_MAX;

/// How likely a compiler is to leave a step alone. Steps are matched in this order.
enum class Level : std::uint8_t {
  port,
  product,
  hard,             ///< Any other computation on data.
  soft,             ///< Scaling, shifting or padding by constants, which is often folded away.
  layout,           ///< Views, copies and conversions, which come and go.
  constant,         ///< It depends on no input's elements, so a compiler may compute it in advance.
  constant_layout,  ///< Both of the last two.
  dead,             ///< No output depends on it.
};

/// One run of a node. A function that is called twice has two for each of its nodes.
struct Instance {
  NodeId node = NodeId::none;
  /// The fusion or call that it is in, or else `node`. A delegate call owns nothing.
  NodeId owner = NodeId::none;
  Index first_step = 0;
  Index end_step = 0;
  bool is_known = true;      ///< See Decomposition::is_known.
  bool is_compound = false;  ///< Lowering it usually takes helper operators.
};

struct Step {
  std::string_view name;  ///< Of the primitive.
  Level level = Level::hard;
  Index instance = kNoIndex;  ///< kNoIndex for a port.
  /// The first step that computes the same, which may be this one.
  Index twin = kNoIndex;
  /// The node's result, if this step gives it.
  ValueId value = ValueId::none;
  /// The stored tensor that it is a view or a conversion of. For a product, that of its weight.
  ValueId weight = ValueId::none;
  /// The product of its static sizes, or 0. It is exact if all sizes are static.
  std::uint64_t size = 0;
  bool is_size_exact = false;
  /// It reads a scale that each run chooses. That counts as a constant, but cannot be folded.
  bool reads_scale = false;
  Hash shape = 0;  ///< 0 where it is not known.
  Hash operand_shape = 0;
  std::vector<Index> operands;  ///< Stored constants are left out.
  std::vector<Index> users;

  bool is_variable() const { return level <= Level::layout; }
};

/// What stays the same for all graphs of one model.
class FlatModel {
 public:
  explicit FlatModel(const Side& matched);

  const Type& type_of(ValueId id) const { return (inferred_ ? *inferred_ : side.model)[id].type; }
  std::span<const NodeId> order_of(GraphId id) const { return order_[row(id)]; }

  const Side& side;
  Decomposer decomposer;
  WeightForms weights;

 private:
  std::optional<Model> inferred_;
  Buckets<NodeId> order_;
};

struct FlatGraph {
  /// Only the `paired_inputs` count as data. The others may be weights that the other model stores.
  FlatGraph(FlatModel& whole, GraphId id, std::span<const ValueId> paired_inputs);

  const Node& node_of(Index step) const {
    return model.side.model[instances[steps[step].instance].node];
  }

  FlatModel& model;
  std::vector<Step> steps;  ///< In topological order.
  std::vector<Instance> instances;
  std::vector<Index> inputs;   ///< For each paired input, its step, or kNoIndex if it is unused.
  std::vector<Index> outputs;  ///< One step for each output, or each item of one that is a tuple.
  /// The delegate calls whose payloads were inlined.
  std::vector<NodeId> opened;
  /// For a value on the border of such a payload, the value that it is on the other side of it.
  std::vector<std::array<ValueId, 2>> aliases;
};

}  // namespace irlens::matching
