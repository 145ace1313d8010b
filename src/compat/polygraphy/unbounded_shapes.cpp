#include <algorithm>
#include <set>

#include "base/strings.h"
#include "compat/polygraphy/python_text.h"
#include "compat/polygraphy/report.h"
#include "model/dataflow.h"
#include "model/element_type.h"

namespace irlens::polygraphy {
namespace {

// The operand whose contents decide the size of an operator's result, or `none`.
ValueId sizing_operand(const Node& node) {
  std::size_t position = SIZE_MAX;
  if (node.op == "Range" || node.op == "Pad" || node.op == "Tile" || node.op == "Expand")
    position = 1;
  if (node.op == "Resize") position = 3;
  return position < node.inputs.size() ? node.inputs[position].value : ValueId::none;
}

std::vector<NodeId> main_graph_by_depth(const Model& model) {
  std::vector<std::size_t> depth(model.nodes().size(), 0);
  for (const NodeId id : dependency_order(model)) {
    for_each_producer(
        model, id, [&](NodeId p) { depth[row(id)] = std::max(depth[row(id)], depth[row(p)] + 1); });
  }
  const auto in_file_order = model[model.main_graph()].nodes;
  std::vector<NodeId> nodes(in_file_order.begin(), in_file_order.end());
  std::ranges::stable_sort(nodes, {}, [&](NodeId id) { return depth[row(id)]; });
  return nodes;
}

Type declared_type(const Model& model, ValueId id) {
  const bool is_undeclared_constant =
      id != ValueId::none && model[id].type_inferred && model[id].tensor != TensorId::none;
  return id == ValueId::none || is_undeclared_constant ? Type{} : stated_type(model, id);
}

void append_variable(std::string& out, const Model& model, ValueId id) {
  const Type type = declared_type(model, id);
  append(out, "Variable (", model[id].name, "): (shape=", type.ranked ? "[" : "None");
  append_joined(out, type.dims, ", ", [&](const Dim& dim) {
    if (dim.kind == Dim::Kind::number) {
      append(out, dim.size);
    } else {
      out += dim.kind == Dim::Kind::symbol ? repr(dim.symbol) : "None";
    }
  });
  append(out, type.ranked ? "]" : "", ", dtype=", type.known() ? element_name(type) : "None", ')');
}

}  // namespace

// A size is suspect where a shape is unknown or brings in a new symbol, unless it is an input, a
// weight, or already capped by a Min.
std::string unbounded_shapes_report(const Model& model) {
  std::set<std::string_view> symbols;
  const auto is_new_shape = [&](const Type& type) {
    bool is_new = !type.ranked;
    for (const Dim& dim : type.dims) {
      if (dim.kind == Dim::Kind::symbol) is_new |= symbols.insert(dim.symbol).second;
    }
    return is_new;
  };
  for (const Port& port : model[model.main_graph()].inputs) is_new_shape(port.type);

  std::vector<ValueId> found;
  std::set<ValueId> seen;
  for (const NodeId id : main_graph_by_depth(model)) {
    bool is_suspect = false;
    for (const ValueId output : model[id].outputs)
      is_suspect |= is_new_shape(declared_type(model, output));
    const ValueId size = sizing_operand(model[id]);
    if (!is_suspect || size == ValueId::none || model[size].producer == NodeId::none) continue;
    if (model[model[size].producer].op != "Min" && seen.insert(size).second) found.push_back(size);
  }
  std::string out = "Found tensors with unbounded DDS: [";
  append_joined(out, found, ", ", [&](ValueId id) { append_variable(out, model, id); });
  return out += ']';
}

}  // namespace irlens::polygraphy
