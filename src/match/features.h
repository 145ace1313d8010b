#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/operators.h"
#include "irlens/model.h"

namespace irlens::matching {

using Hash = std::uint64_t;

/// One key for two hashes, in this order.
constexpr Hash combine(Hash first, Hash second) { return (first * 31) + second; }

/// Hashes of the nodes within some distance in one direction, indexed by the constants below. The
/// last one includes their settings, and the others only their operators.
using NeighbourhoodHashes = std::array<Hash, 4>;
constexpr std::size_t kOneStep = 0;
constexpr std::size_t kTwoSteps = 1;
constexpr std::size_t kFourSteps = 2;
constexpr std::size_t kAllSteps = 3;

/// What nodes are compared by. It does not depend on a node's name or its position in the file. A
/// hash or a count is 0 where the node has no such thing.
struct Features {
  Hash op = 0;
  Hash family = 0;  ///< The same for `Relu`, `aten.relu_.default` and `nchwc::Relu`.
  OperatorKind kind = OperatorKind::other;
  bool is_commutative = false;
  bool can_be_fusion = false;       ///< A compiler may make this operator from simpler ones.
  Hash settings = 0;                ///< Attributes, and small constant operands.
  Hash types = 0;                   ///< Of its results.
  Hash weight_name = 0;             ///< The first of its `weight_names`.
  Hash raw_weight_name = 0;         ///< Its first weight's name as it is, even if auto-numbered.
  std::uint64_t element_count = 0;  ///< Of its first result.
  Hash source_location = 0;         ///< Its module and its line of source code.
  NeighbourhoodHashes upstream{};
  NeighbourhoodHashes downstream{};
};

/// One of the two models, with the features of its nodes.
struct Side {
  explicit Side(const Model& compared);

  const Features& operator[](NodeId id) const { return features[row(id)]; }
  /// The constant tensor that a value is, directly or through aliases, or else `none`.
  TensorId tensor_behind(ValueId id) const;
  bool is_constant(NodeId id) const {
    return model[id].outputs.size() == 1 && tensor_behind(model[id].outputs[0]) != TensorId::none;
  }

  const Model& model;
  Operators operators;
  std::vector<ValueId> constants;  ///< By value; see `constant_sources`.
  std::vector<Features> features;  ///< By node.
};

/// Of a tensor's type, and of its elements if it holds settings.
Hash hash_of_tensor(const Model& model, TensorId id);
Hash hash_of_attributes(const Model& model, const Node& node);

/// Whether a tensor of this type holds settings, such as axes and factors, and not trained values.
bool is_setting_type(const Type& type);

/// Whether the node's operator is a function that the model itself defines.
bool calls_function(const Node& node);

/// The names of a node's weights, normalized so that they are equal in all stages of a model.
/// Auto-numbered names are left out.
std::vector<std::string> weight_names(const Side& side, const Node& node);

/// Whether a name is empty or auto-numbered, such as `v12`, `%3` or `val_7`. Exporters renumber
/// those, so they do not identify anything.
bool is_generated_name(std::string_view name);

}  // namespace irlens::matching
