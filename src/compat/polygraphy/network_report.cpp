#include <algorithm>

#include "analysis/structure/value_text.h"
#include "base/strings.h"
#include "compat/polygraphy/layout.h"
#include "compat/polygraphy/numpy_text.h"
#include "compat/polygraphy/python_text.h"
#include "compat/polygraphy/report.h"
#include "irlens/error.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"

namespace irlens::polygraphy {
namespace {

std::string tensor_list(const Model& model, const std::vector<ValueId>& values) {
  std::string text = "{";
  append_joined(text, values, ",\n ", [&](ValueId id) {
    const Type& type = model[id].type;
    append(text, model[id].name, " [dtype=", element_name(type),
           type.ranked ? ", shape=" + shape_tuple(type) : "", ']');
  });
  return text + '}';
}

void append_ports(std::string& out, const Model& model, std::string_view side,
                  std::span<const Port> ports) {
  std::vector<ValueId> values;
  for (const Port& port : ports) values.push_back(port.value);
  append(out, "---- ", values.size(), " Network ", side, "(s) ----\n", tensor_list(model, values),
         "\n\n");
}

// TensorRT's weights are flat, and its lists of integers are tuples.
std::string attribute_text(const Model& model, const AttributeValue& value) {
  if (const auto* tensor = value.as<TensorId>()) {
    try {
      TensorValues values(model, *tensor);
      return flat_numpy_text(values);
    } catch (const Error& error) {
      return concat("<error: failed to load weights: ", error.what(), '>');
    }
  }
  if (const List* list = value.as<List>()) {
    return tuple(list->items, [&](std::string& text, const AttributeValue& item) {
      text += attribute_text(model, item);
    });
  }
  if (const auto* text = value.as<std::string_view>()) return std::string(*text);
  if (const auto* verbatim = value.as<Verbatim>()) return std::string(verbatim->text);
  if (const auto* real = value.as<double>()) return float_text(*real);
  if (const auto* flag = value.as<bool>()) return *flag ? "True" : "False";
  return value_text(model, value, kWholeValue);
}

// Operands with a name are the layer's weights, which TensorRT has among its attributes.
void append_layer(std::string& out, const Model& model, Node layer, const ReportOptions& options) {
  std::vector<ValueId> inputs;
  std::vector<Attribute> attributes(layer.attributes.begin(), layer.attributes.end());
  for (const auto& [value, name] : layer.inputs) {
    if (value == ValueId::none) continue;
    if (name.empty() || model[value].tensor == TensorId::none) {
      inputs.push_back(value);
    } else {
      attributes.push_back({name, model[value].tensor});
    }
  }
  std::vector<ValueId> outputs(layer.outputs.begin(), layer.outputs.end());
  std::erase(outputs, ValueId::none);
  // An activation or a pooling goes by its own kind, as `ActivationType.RELU`.
  const auto* kind = find<Verbatim>(layer.attributes, "type");
  const std::string type =
      kind != nullptr ? std::string(kind->text) : concat("LayerType.", layer.op);
  std::erase_if(attributes, [](const Attribute& attribute) { return attribute.name == "type"; });
  layer.op = type;
  append_heading(out, "Layer", layer.index, layer);
  append_flow(out, tensor_list(model, inputs), tensor_list(model, outputs),
              !inputs.empty() && !outputs.empty());
  if (options.attrs && !attributes.empty()) {
    out += "    ---- Attributes ----\n";
    std::ranges::stable_sort(attributes, {}, &Attribute::name);
    for (const auto& [name, value] : attributes) {
      if (value.as<std::monostate>() != nullptr ||
          (value.as<TensorId>() != nullptr && !options.weights))
        continue;
      append_indented(out, concat(layer.name, layer.name.empty() ? "" : ".", name, " = ",
                                  attribute_text(model, value)));
      out += '\n';
    }
  }
  out += '\n';
}

}  // namespace

std::string network_report(const Model& model, const ReportOptions& options) {
  const Graph& graph = model[model.main_graph()];
  const bool* is_typed = find<bool>(model.info().metadata, keys::kStronglyTyped);
  std::string out =
      concat("==== TensorRT Network ====\nName: ", graph.name, " | Explicit Batch",
             is_typed != nullptr && *is_typed ? " Strongly Typed" : "", " Network\n\n");
  append_ports(out, model, "Input", graph.inputs);
  append_ports(out, model, "Output", graph.outputs);
  append(out, "---- ", graph.nodes.size(), " Layer(s) ----\n");
  for (const NodeId id : graph.nodes) {
    if (options.layers && options.selection.shows(id)) append_layer(out, model, model[id], options);
  }
  out.resize(strip(out).size());
  return out;
}

}  // namespace irlens::polygraphy
