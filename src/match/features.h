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

/// What a node is like, apart from its name and its place in the file.
struct Features {
  /// Neighbourhoods of 1, 2 and 4 steps, and then all the way.
  using Reach = std::array<Hash, 4>;

  Hash op = 0;
  Hash family = 0;  ///< The same for `Relu`, `aten.relu_.default` and `nchwc::Relu`.
  OperatorKind kind = OperatorKind::other;
  bool is_commutative = false;
  bool is_compound = false;  ///< It may well stand for several simpler operators.
  Hash settings = 0;         ///< Attributes and small constants.
  Hash types = 0;            ///< 0 where they are not stated.
  Hash weight = 0;           ///< The name of its first weight, unless that is generated.
  Hash numbered_weight = 0;  ///< The same for a generated name, which may shift between exports.
  std::uint64_t size = 0;    ///< The elements of its first result, or 0.
  Hash place = 0;            ///< Its module and source line, or 0.
  Reach above{};
  Reach below{};
};

/// One of the two models.
struct Side {
  explicit Side(const Model& compared);

  const Features& operator[](NodeId id) const { return features[row(id)]; }
  /// The tensor that a value is or merely renames, or `none`.
  TensorId tensor_behind(ValueId id) const;
  bool is_constant(NodeId id) const {
    return model[id].outputs.size() == 1 && tensor_behind(model[id].outputs[0]) != TensorId::none;
  }

  const Model& model;
  Operators operators;
  std::vector<ValueId> constants;
  std::vector<Features> features;
};

/// Whether such a tensor holds settings, such as axes and factors, and not something trained.
bool is_setting_type(const Type& type);

/// Whether the node's operator is one that the model itself defines.
bool calls_function(const Node& node);

/// The names of a node's weights, spelled alike for all stages. Generated ones are left out.
std::vector<std::string> weight_names(const Side& side, const Node& node);

/// `v12`, `%3`, `val_7` and the like, which say only where something stood.
bool is_generated_name(std::string_view name);

}  // namespace irlens::matching
