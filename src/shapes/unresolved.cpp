#include "shapes/unresolved.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "dialects/operators.h"
#include "model/dataflow.h"
#include "model/names.h"
#include "model/storage.h"
#include "shapes/input_sizes.h"
#include "shapes/stated_types.h"

namespace irlens {
namespace {

bool was_inferred(const Model& model) {
  return traits_of(model).supports_shape_inference ||
         (traits_of(model).operators == OperatorSet::tflite &&
          std::ranges::any_of(model.values(), &Value::type_inferred));
}

bool is_resolved(const Model& model, ValueId id) {
  if (id == ValueId::none) return true;
  // Inference gives a symbol to each size of an input.
  return has_resolved_shape(model[id].type) ||
         (model[id].type.ranked && shapes::is_entry_input(model, model[id]));
}

std::string reason_at(const Model& model, NodeId id) {
  const Node& node = model[id];
  if (!Storage::diagnostics_of(model, id).empty()) return "see the warning about it";
  if (!node.subgraphs.empty() && traits_of(model).supports_shape_inference)
    return "its subgraphs do not give one shape for each result";
  if (Operators(model).shape_rule(node) == nullptr)
    return "irlens has no shape rule for that operator";
  for (const Operand& operand : node.inputs) {
    const TensorId tensor =
        operand.value != ValueId::none ? model[operand.value].tensor : TensorId::none;
    if (tensor != TensorId::none && !Storage::data(model, tensor).missing.empty())
      return concat("the values of ", in_quotes(model[operand.value].name), " are missing");
  }
  return "irlens cannot work out its result from what is known of its operands";
}

}  // namespace

bool has_resolved_shape(const Type& type) {
  if (!type.children.empty()) return has_resolved_shape(type.children[0]);
  return type.ranked && std::ranges::all_of(type.dims, [](const Dim& dim) {
           return dim.is_static() ||
                  (dim.kind == Dim::Kind::symbol &&
                   (!dim.symbol.empty() && !shapes::is_invented_name(dim.symbol)));
         });
}

NodeId where_inference_stopped(const Model& model) {
  if (!was_inferred(model)) return NodeId::none;
  // A node inside a subgraph counts only if the node that holds the subgraph is affected.
  const auto first_in = [&](GraphId graph) {
    for (const NodeId id : model[graph].nodes) {
      const auto is_known = [&](ValueId value) { return is_resolved(model, value); };
      if (!std::ranges::all_of(model[id].outputs, is_known) &&
          std::ranges::all_of(model[id].inputs, is_known, &Operand::value))
        return id;
    }
    return NodeId::none;
  };
  NodeId found = first_in(model.main_graph());
  for (bool goes_deeper = found != NodeId::none; goes_deeper;) {
    goes_deeper = false;
    for (const Subgraph& inner : model[found].subgraphs) {
      const NodeId inside =
          model[inner.graph].parent == found ? first_in(inner.graph) : NodeId::none;
      if (inside == NodeId::none) continue;
      found = inside;
      goes_deeper = true;
      break;
    }
  }
  return found;
}

std::string why_inference_stopped(const Model& model) {
  if (!was_inferred(model)) return {};
  for (const Port& port : ports_of(model, model.main_graph(), true)) {
    if (!port.type.ranked && port.type.children.empty())
      return concat("the input ", in_quotes(model[port.value].name),
                    " has no shape; give one with --input-shape");
  }
  const NodeId id = where_inference_stopped(model);
  if (id == NodeId::none) return {};
  return printable(
      concat("shape inference stopped at ", describe(model, id), ": ", reason_at(model, id)));
}

}  // namespace irlens
