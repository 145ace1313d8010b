#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dialects/operators.h"
#include "dialects/shapes/data_symbols.h"
#include "dialects/shapes/inferred.h"
#include "dialects/shapes/shape_call.h"
#include "irlens/model.h"
#include "shapes/stated_types.h"

namespace irlens::shapes {

using dialects::Inferred;
using dialects::ShapeCall;

/// Something that inference has to say about a node.
struct Finding {
  enum class Kind : std::uint8_t {
    conflict,       ///< The node cannot run on its operands.
    contradiction,  ///< The file states another type than the node gives.
    restriction,    ///< The model works only for one value of a symbol.
  };

  Kind kind = Kind::conflict;
  NodeId node = NodeId::none;
  std::string message;
};

/// Runs the dialects' shape rules over a model, each node after its producers: an abstract
/// interpretation, in which a value is a type with symbolic sizes and perhaps known elements.
class Inference {
 public:
  Inference(const Model& model, StatedTypes& stated, dialects::DataSymbols& symbols);

  /// `inputs` has one entry for each of the graph's inputs.
  void run(GraphId entry, std::vector<Inferred> inputs);

  /// For a value inside a function, what is true in all calls. Null if it was never reached.
  const Inferred* result(ValueId id) const;
  const std::vector<Finding>& findings() const { return findings_; }

 private:
  /// The function call that the nodes being inferred are in.
  struct Frame {
    GraphId function = GraphId::none;
    Attributes arguments;
    unsigned depth = 0;
  };
  /// The last two are for a value at or after a stated type that does not hold, or not always.
  enum class State : std::uint8_t { unreached, absent, set, restricted, contradicted };

  /// Returns the graph's results. An input that is missing is an optional one that is left out.
  std::vector<Inferred> infer_graph(GraphId id, std::vector<std::optional<Inferred>> inputs);
  void infer_node(NodeId id);
  void apply_rule(ShapeCall& call);
  void name_data_sizes(NodeId id, const ShapeCall& call, std::span<Inferred> results);
  void define(ValueId id, Inferred inferred, State state = State::set);
  State compare_with_file(const Value& value, Inferred& inferred, State state);
  std::span<const NodeId> order_of(GraphId id) const;
  std::int64_t opset_of(const Node& node);

  // In control_flow.cpp.
  /// False if the node is none of these.
  bool infer_control_flow(ShapeCall& call);
  void infer_call(ShapeCall& call, GraphId function);
  void infer_if(ShapeCall& call);
  void infer_loop(ShapeCall& call);
  void infer_scan(ShapeCall& call);
  void infer_sequence_map(ShapeCall& call);
  /// For a graph that may not run, so that nothing it assumes or finds holds outside it. Missing if
  /// it cannot run.
  std::optional<std::vector<Inferred>> infer_optional_graph(GraphId id,
                                                            const std::vector<Inferred>& inputs);
  /// Infers a body until the types of `count` carried values stop changing, and returns its last
  /// results. Those values start at `first_input` and `first_result`.
  std::vector<Inferred> infer_to_fixed_point(ShapeCall& call, GraphId body,
                                             std::vector<Inferred>& inputs, std::size_t first_input,
                                             std::size_t first_result, std::size_t count);

  const Model& model_;
  StatedTypes& stated_;
  dialects::DataSymbols& symbols_;
  Operators operators_;
  std::vector<Inferred> values_;
  std::vector<State> states_;
  std::unordered_map<ValueId, Inferred> in_all_calls_;
  std::vector<std::vector<NodeId>> sorted_nodes_;  // By graph. Empty if the file's order will do.
  std::vector<Finding> findings_;
  Frame frame_;
  std::vector<bool> is_running_;  // By graph.
  std::size_t visits_left_;
  bool has_given_up_ = false;
  std::int64_t default_opset_;
};

}  // namespace irlens::shapes
