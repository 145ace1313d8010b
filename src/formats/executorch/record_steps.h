#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/support/json.h"
#include "model/builder.h"

// A method of a program and the edge graph of an ETRecord, in one form that can be compared.
namespace irlens::executorch {

/// The debug handles that a record gives each kernel call and delegate call.
using Handles = std::map<NodeId, std::vector<std::int64_t>>;

struct Step {
  /// What may become of it on the way from the edge graph to the program.
  enum class Role : std::uint8_t {
    data_movement,  ///< Moves or converts data. Passes add and remove those at will.
    sum,
    scaling,
    clamp,
    function,    ///< One that no sum or product gives, such as `tanh`.
    product,     ///< A convolution or a matrix product.
    statistics,  ///< Pooling or normalization, which may become sums and products.
    unknown,     ///< It may stand for any other steps.
  };

  std::string_view op;
  std::string_view canonical;
  Role role = Role::unknown;
  std::optional<std::int64_t> handle;
  std::vector<Type> operands;
  std::vector<Type> results;
  /// The other side need not show it: it may be folded into a constant, or lie in an opaque
  /// payload.
  bool may_vanish = false;
};

struct Steps {
  std::vector<Type> inputs;
  std::vector<Type> outputs;
  std::vector<Step> steps;
  /// Whether a delegate call hides some of them.
  bool is_partial = false;
};

/// The method whose nodes start at `first`, with its readable payloads.
Steps program_steps(const Model& model, GraphId method, NodeId first, const Handles& handles);

/// `program` is the JSON of an ExportedProgram. The types point into `scratch`. Inputs and outputs
/// are only the user's, and none in early files, which do not tell them from weights.
Steps edge_steps(const Model& model, GraphId method, const Json& program, const Handles& handles,
                 Builder& scratch);

}  // namespace irlens::executorch
