#include <algorithm>

#include "analysis/structure/value_text.h"
#include "base/name_table.h"
#include "base/strings.h"
#include "compat/polygraphy/layout.h"
#include "compat/polygraphy/numpy_text.h"
#include "compat/polygraphy/python_text.h"
#include "compat/polygraphy/report.h"
#include "formats/onnx/types.h"
#include "irlens/error.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/nesting.h"

namespace irlens::polygraphy {
namespace {

// Removes duplicate keys as a Python dict does: a key keeps the position of its first entry and
// gets the content of its last.
template <class Items, class KeyOf>
auto as_dict(const Items& items, KeyOf key_of) {
  std::vector<std::ranges::range_value_t<Items>> entries;
  NameTable<std::size_t> positions;
  if (items.size() == 1) return decltype(entries){items[0]};
  for (const auto& item : items) {
    const auto [position, is_new] = positions.insert(key_of(item), entries.size());
    if (is_new) entries.emplace_back();
    entries[position] = item;
  }
  return entries;
}

// Where Polygraphy warns and prints a number, this names the type.
void append_type(std::string& out, const Type& type, bool as_tuple) {
  out += "[dtype=";
  if (type.kind != Type::Kind::tensor) {
    append(out, to_string(type), ']');
    return;
  }
  append(out, element_name(type), ", shape=", as_tuple ? '(' : '[');
  append_joined(out, type.dims, ", ", [&](const Dim& dim) {
    if (dim.kind == Dim::Kind::symbol) {
      out += repr(dim.symbol);
    } else {
      append(out, dim.kind == Dim::Kind::number ? dim.size : -1);
    }
  });
  out += as_tuple ? (type.dims.size() == 1 ? ",)]" : ")]") : "]]";
}

void append_tensor(std::string& out, std::string_view prefix, std::string_view name,
                   const Type* type) {
  const std::size_t start = out.size();
  append(out, prefix, name, ' ');
  if (type != nullptr) append_type(out, *type, true);
  const std::string_view stripped = strip(std::string_view(out).substr(start));
  const auto skipped = static_cast<std::size_t>(stripped.data() - &out[start]);
  out.resize(start + skipped + stripped.size());
  out.erase(start, skipped);
}

// Polygraphy finds a tensor's type by its name alone, in its graph and then in the outer ones.
struct Names {
  struct Entry {
    const Type* type = nullptr;
    bool is_initializer = false;
  };

  Entry find(std::string_view name) const {
    for (const Names* names = this; names != nullptr; names = names->outer) {
      if (const Entry* found = names->entries.find(name)) {
        return {found->type, found->is_initializer && names == this};
      }
    }
    return {};
  }

  const Names* outer = nullptr;
  NameTable<Entry> entries;
};

class Report {
 public:
  Report(const Model& model, const ReportOptions& options)
      : model_(model),
        options_(options),
        is_onnx_(model.info().format == "onnx"),
        printed_(model.graphs().size()) {}

  void write_title(std::string& out) const;
  void write_graph(std::string& out, GraphId id, const Names* outer, std::size_t level);

 private:
  Names gather_names(const Graph& graph, const Names* outer) const;
  void write_tensors(std::string& out, const std::vector<Port>& ports) const;
  void write_values(std::string& out, TensorId id) const;
  void write_initializers(std::string& out, const Graph& graph) const;
  void write_operands(std::string& out, const Node& node, const Names& names);
  void write_value(std::string& out, const Attribute& attribute, const Names& names,
                   std::size_t level);
  void write_node(std::string& out, const Node& node, const Names& names, std::size_t level);

  const Model& model_;
  const ReportOptions& options_;
  bool is_onnx_;
  std::vector<bool> printed_;
  std::string operands_;
  std::string results_;
};

void Report::write_title(std::string& out) const {
  if (!is_onnx_) {
    append(out, "==== Model ====\nName: ", model_[model_.main_graph()].name,
           " | Format: ", model_.info().format, "\n\n");
    return;
  }
  out += "==== ONNX Model ====\n";
  std::string standard = "Unknown";
  std::string others;
  const Map* opsets = find<Map>(model_.info().metadata, "opsets");
  for (const Attribute& opset : as_dict(opsets != nullptr ? opsets->entries : Attributes(),
                                        [](const Attribute& a) { return a.name; })) {
    const std::string version = value_text(model_, opset.value, {});
    if (opset.name.empty()) {
      standard = version;
    } else {
      append(others, others.empty() ? "" : ", ", repr(opset.name), ": ", version);
    }
  }
  append(out, "Name: ", model_[model_.main_graph()].name, " | ONNX Opset: ", standard);
  if (!others.empty()) append(out, " | Other Opsets: {", others, '}');
  out += "\n\n";
}

Names Report::gather_names(const Graph& graph, const Names* outer) const {
  Names names{.outer = outer};
  for (const Declaration& declared : graph.declarations)
    names.entries[declared.name] = {&declared.type};
  for (const NodeId node : graph.nodes) {
    for (const ValueId id : model_[node].outputs) {
      if (id == ValueId::none || (model_[id].type_inferred && model_[id].tensor != TensorId::none))
        continue;
      if (const Type& type = stated_type(model_, id); type.known())
        names.entries[model_[id].name] = {&type};
    }
  }
  for (const Port& port : graph.inputs) names.entries[model_[port.value].name] = {&port.type};
  for (const ValueId id : graph.weights) {
    const Value& weight = model_[id];
    if (weight.type.kind != Type::Kind::sparse) names.entries[weight.name] = {&weight.type, true};
  }
  for (const Port& port : graph.outputs) names.entries[model_[port.value].name].type = &port.type;
  return names;
}

void Report::write_tensors(std::string& out, const std::vector<Port>& ports) const {
  out += '{';
  append_joined(out, ports, ",\n ", [&](const Port& port) {
    append_tensor(out, "", model_[port.value].name, &port.type);
  });
  out += "}\n\n";
}

void Report::write_values(std::string& out, TensorId id) const {
  out += " | Values:\n";
  try {
    TensorValues values(model_, id);
    append_indented(out, numpy_text(values));
  } catch (const Error& error) {
    append_indented(out, concat("<error: failed to load weights: ", error.what(), '>'));
  }
}

void Report::write_initializers(std::string& out, const Graph& graph) const {
  std::vector<Port> ports;
  std::size_t count = 0;
  for (const ValueId id : graph.weights) {
    if (model_[id].type.kind == Type::Kind::sparse) continue;
    ++count;
    if (options_.selection.is_everything() || std::ranges::any_of(model_.users(id), [&](NodeId n) {
          return options_.selection.shows(n);
        })) {
      ports.push_back({id, model_[id].type});
    }
  }
  append(out, "---- ", count, " Initializer(s) ----\n");
  if (options_.weights && !ports.empty()) {
    for (const Port& port : ports) {
      append(out, "Initializer | ", model_[port.value].name, ' ');
      append_type(out, port.type, false);
      write_values(out, model_[port.value].tensor);
      out += "\n\n";
    }
  } else if (options_.weights || options_.layers) {
    write_tensors(out, as_dict(ports, [&](const Port& p) { return model_[p.value].name; }));
  } else {
    out += '\n';
  }
}

void Report::write_operands(std::string& out, const Node& node, const Names& names) {
  const auto write_one = [&](std::string& list, ValueId id) {
    const std::string_view name = id == ValueId::none ? "" : model_[id].name;
    const Names::Entry entry = names.find(name);
    append_tensor(list, entry.is_initializer ? "Initializer | " : "", name, entry.type);
  };
  operands_ = '{';
  append_joined(operands_, node.inputs, ",\n ",
                [&](const Operand& o) { write_one(operands_, o.value); });
  results_ = '{';
  append_joined(results_, node.outputs, ",\n ", [&](ValueId id) { write_one(results_, id); });
  append_flow(out, operands_ += '}', results_ += '}',
              !node.inputs.empty() && !node.outputs.empty());
}

void Report::write_value(std::string& out, const Attribute& attribute, const Names& names,
                         std::size_t level) {
  const auto write_other = [&](const AttributeValue& value) {
    append_value(out, model_, value, kWholeValue);
  };
  const auto write_item = [&](const AttributeValue& item) {
    if (const auto* real = item.as<float>()) {
      out += float_text(*real);
    } else if (const auto* text = item.as<std::string_view>()) {
      out += repr(*text);
    } else {
      write_other(item);
    }
  };
  const AttributeValue& value = attribute.value;
  const auto* code = value.as<std::int64_t>();
  const auto* graph = value.as<GraphId>();
  if (const auto* text = value.as<std::string_view>()) {
    out += *text;
  } else if (const auto* list = value.as<List>()) {
    append_joined(out += '[', list->items, ", ", write_item);
    out += ']';
  } else if (const auto* tensor = value.as<TensorId>()) {
    append_type(out += "Tensor: ", model_[*tensor].type, false);
    if (options_.weights) write_values(out, *tensor);
  } else if (graph != nullptr && !printed_[row(*graph)] && level < 2 * kMaxNesting) {
    std::string body;
    write_graph(body, *graph, &names, level + 2);
    append_indented(out += '\n', body, level + 2);
  } else if (code != nullptr && (*code == 0 || onnx::element_type(*code) != ElementType::unknown) &&
             (attribute.name == "to" || attribute.name == "dtype" ||
              attribute.name == "target_type")) {
    out += *code == 0 ? "undefined" : to_string(onnx::element_type(*code));
  } else {
    write_item(value);
  }
}

void Report::write_node(std::string& out, const Node& node, const Names& names, std::size_t level) {
  append_heading(out, "Node", node.index, node);
  write_operands(out, node, names);
  // ONNX has its subgraphs among the attributes, and other formats are shown likewise.
  std::vector<Attribute> attributes(node.attributes.begin(), node.attributes.end());
  for (const Subgraph& subgraph : is_onnx_ ? node.subgraphs.first(0) : node.subgraphs)
    attributes.push_back({subgraph.name, subgraph.graph});
  if (options_.attrs && !attributes.empty()) {
    out += "    ---- Attributes ----\n";
    std::string line;
    for (const Attribute& attribute :
         as_dict(attributes, [](const Attribute& a) { return a.name; })) {
      line.clear();
      append(line, node.name, node.name.empty() ? "" : ".", attribute.name, " = ");
      write_value(line, attribute, names, level);
      append_indented(out, line);
      out += '\n';
    }
  }
  out += '\n';
}

void Report::write_graph(std::string& out, GraphId id, const Names* outer, std::size_t level) {
  printed_[row(id)] = true;
  const Graph& graph = model_[id];
  const auto* doc = find<std::string_view>(graph.metadata, "doc");
  if (options_.attrs && doc != nullptr && !doc->empty()) {
    append(out, "---- Docstring ----\n", *doc, "\n\n");
  }
  const auto write_ports = [&](std::string_view side, const auto& ports) {
    const auto distinct = as_dict(ports, [&](const Port& p) { return model_[p.value].name; });
    append(out, "---- ", distinct.size(), outer != nullptr ? " Subgraph " : " Graph ", side,
           "(s) ----\n");
    write_tensors(out, distinct);
  };
  std::vector<Port> inputs(graph.inputs.begin(), graph.inputs.end());
  std::erase_if(inputs, [&](const Port& port) {
    const Value& value = model_[port.value];
    return value.kind == Value::Kind::weight && value.type.kind != Type::Kind::sparse;
  });
  write_ports("Input", inputs);
  write_ports("Output", graph.outputs);
  write_initializers(out, graph);

  append(out, "---- ", graph.nodes.size(), " Node(s) ----\n");
  if (!options_.layers) return;
  const Names names = gather_names(graph, outer);
  std::size_t omitted = 0;
  for (const NodeId node : graph.nodes) {
    if (options_.selection.shows(node)) {
      write_node(out, model_[node], names, level);
    } else {
      ++omitted;
    }
  }
  if (omitted > 0) append(out, "... ", counted(omitted, "other node"), " omitted\n\n");
}

}  // namespace

std::string onnx_report(const Model& model, const ReportOptions& options) {
  constexpr std::size_t kTypicalBytes = 400;
  std::string out;
  if (options.layers) out.reserve(kTypicalBytes * model.nodes().size());
  Report report(model, options);
  report.write_title(out);
  report.write_graph(out, model.main_graph(), nullptr, 0);
  out.resize(strip(out).size());
  return out;
}

}  // namespace irlens::polygraphy
