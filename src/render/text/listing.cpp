#include <algorithm>
#include <array>

#include "analysis/bindings.h"
#include "analysis/value_text.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "irlens/error.h"
#include "irlens/print.h"
#include "model/dataflow.h"
#include "model/names.h"
#include "model/nesting.h"
#include "model/tensor_values.h"
#include "render/text/table.h"

namespace irlens {
namespace {

using render::Column;
using render::Ink;
using render::Table;

constexpr std::size_t kIndent = 4;

class Listing {
 public:
  Listing(const Model& model, const PrintOptions& options)
      : model_(model),
        options_(options),
        selection_(options.selection),
        style_{.read_weights = options.weights} {}

  std::string write() &&;

 private:
  struct Place {
    std::string indent;
    Bindings bindings;
  };

  bool shows_any(std::span<const NodeId> nodes) const {
    return std::ranges::any_of(nodes, [&](NodeId id) { return selection_.shows(id); });
  }
  bool is_needed(ValueId id) const;
  void write_note(const Place& place, std::string_view text, Ink ink = Ink::dim);
  std::string weight_details(const Value& value) const;
  void write_sources(const Graph& graph, const Place& place);
  void write_outputs(const Graph& graph, const Place& place);
  void fill_cells(const Node& node);
  void write_operands(const Node& node);
  void write_attributes(const Node& node, const Bindings& bindings);
  void write_subgraph(NodeId owner, const Subgraph& subgraph, const Place& outside);
  void write_graph(GraphId id, const Place& place);

  const Model& model_;
  const PrintOptions& options_;
  const Selection& selection_;
  ValueStyle style_;
  ShownBodies bodies_;
  std::array<std::string, 4> cells_;
  std::string out_;
};

bool Listing::is_needed(ValueId id) const {
  const NodeId producer = model_[id].producer;
  return selection_.is_everything() ||
         (producer == NodeId::none ? shows_any(model_.users(id)) : selection_.shows(producer));
}

void Listing::write_note(const Place& place, std::string_view text, Ink ink) {
  render::paint(out_ += place.indent, text, ink, options_.colour);
  out_ += '\n';
}

std::string Listing::weight_details(const Value& value) const {
  const Tensor& tensor = model_[value.tensor];
  std::string text;
  if (!tensor.location.empty()) append(text, "in ", in_quotes(tensor.location), ' ');
  try {
    std::string elements = "= ";
    append_elements(elements, model_, value.tensor, style_);
    return text + elements;
  } catch (const Error& error) {
    return concat('(', printable(error.what()), ')');
  }
}

void Listing::write_sources(const Graph& graph, const Place& place) {
  Table table({{Ink::dim}, {}, {Ink::type}, {.align_right = true}, {}});
  for (const Port& port : graph.inputs) {
    const Value& value = model_[port.value];
    if (value.kind == Value::Kind::weight || !is_needed(port.value)) continue;
    table.add({"input", printable(value.name), to_string(value.type)});
  }
  for (const ValueId id : graph.weights) {
    const Value& value = model_[id];
    // A sparse weight is listed even unasked, since other tools leave it out.
    if (!is_needed(id) || (!options_.weights && value.type.kind != Type::Kind::sparse)) continue;
    table.add({"weight", printable(value.name), to_string(value.type),
               human_bytes(tensor_bytes(model_, value.tensor)),
               options_.weights ? weight_details(value) : ""});
  }
  table.write(out_, place.indent, options_.colour);
}

void Listing::write_outputs(const Graph& graph, const Place& place) {
  Table table({{Ink::dim}, {}, {Ink::type}});
  for (const Port& port : graph.outputs) {
    const Value& value = model_[port.value];
    if (!is_needed(port.value)) continue;
    table.add(
        {"output", printable(value.name), to_string(port.type.known() ? port.type : value.type)});
  }
  table.write(out_, place.indent, options_.colour);
}

// The aligned ones: index, operator, name and result types.
void Listing::fill_cells(const Node& node) {
  for (std::string& cell : cells_) cell.clear();
  append(cells_[0], node.index);
  if (!node.domain.empty()) append(cells_[1], printable(node.domain), "::");
  append_printable(cells_[1], node.op);
  append_printable(cells_[2], node.name);
  const auto is_typed = [&](ValueId id) { return id != ValueId::none && model_[id].type.known(); };
  if (std::ranges::none_of(node.outputs, is_typed)) return;
  append_joined(cells_[3], node.outputs, ", ", [&](ValueId id) {
    cells_[3] += id == ValueId::none ? "_" : to_string(model_[id].type);
  });
}

void Listing::write_operands(const Node& node) {
  const auto mark = [&](const std::string& text) {
    render::paint(out_, text, Ink::dim, options_.colour);
  };
  const auto write_input = [&](ValueId id) {
    append_printable(out_, id == ValueId::none ? "_" : model_[id].name);
    const NodeId producer = id == ValueId::none ? NodeId::none : model_[id].producer;
    if (producer != NodeId::none && !selection_.shows(producer)) {
      mark(concat(" [from omitted ", node_address(model_, producer), ']'));
    }
  };
  out_ += '(';
  append_joined(out_, node.inputs, ", ", [&](const Operand& input) { write_input(input.value); });
  out_ += ')';
  if (!node.captures.empty()) {
    mark(" captures ");
    out_ += '(';
    append_joined(out_, node.captures, ", ", write_input);
    out_ += ')';
  }
  if (!node.outputs.empty()) out_ += " -> ";
  append_joined(out_, node.outputs, ", ", [&](ValueId id) {
    append_printable(out_, id == ValueId::none ? "_" : model_[id].name);
    if (id == ValueId::none || selection_.is_everything()) return;
    const auto omitted =
        std::ranges::count_if(model_.users(id), [&](NodeId n) { return !selection_.shows(n); });
    if (omitted > 0) mark(concat(" [", counted(omitted, "omitted user"), ']'));
  });
}

void Listing::write_attributes(const Node& node, const Bindings& bindings) {
  for (const Attribute& attribute : node.attributes) {
    if (attribute.value.as<GraphId>() != nullptr) continue;
    render::paint(out_ += "  ", printable(attribute.name) + '=', Ink::dim, options_.colour);
    const AttributeValue value = bindings.resolve(attribute.value);
    append_value(out_, model_, value, style_);
    if (value.index() != attribute.value.index()) {
      append_value(out_ += " (", model_, attribute.value, style_);
      out_ += ')';
    }
  }
}

void Listing::write_subgraph(NodeId owner, const Subgraph& subgraph, const Place& outside) {
  const Graph& graph = model_[subgraph.graph];
  const Place inside{outside.indent + std::string(kIndent, ' '),
                     outside.bindings.enter(model_, model_[owner], subgraph.graph)};
  const std::string title = concat(printable(subgraph.name), ' ', in_quotes(graph.name), ": ");
  const bool is_function = graph.role == Graph::Role::function;
  if ((!selection_.is_everything() && !shows_any(graph.nodes)) ||
      (is_function && inside.indent.size() > kIndent * kMaxNesting)) {
    write_note(inside, concat(title, counted(graph.nodes.size(), "node"), " omitted"));
    return;
  }
  if (is_function) {
    if (const auto call = bodies_.earlier_call(model_, owner, subgraph.graph, inside.bindings)) {
      write_note(inside, concat(title, "see ", node_address(model_, *call)));
      return;
    }
  }
  write_note(inside, concat(title, counted(graph.nodes.size(), "node")), Ink::heading);
  write_graph(subgraph.graph, inside);
}

void Listing::write_graph(GraphId id, const Place& place) {
  const Graph& graph = model_[id];
  std::array<Column, 4> columns{{{Ink::dim, true}, {Ink::op}, {}, {Ink::type, false, 48}}};
  for (const NodeId node : graph.nodes) {
    if (!selection_.shows(node)) continue;
    fill_cells(model_[node]);
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].fit(cells_[i]);
  }
  write_sources(graph, place);
  for (const NodeId node : graph.nodes) {
    if (!selection_.shows(node)) continue;
    fill_cells(model_[node]);
    out_ += place.indent;
    for (std::size_t i = 0; i < columns.size(); ++i)
      columns[i].write(out_, cells_[i], options_.colour);
    write_operands(model_[node]);
    if (options_.attributes) write_attributes(model_[node], place.bindings);
    out_ += '\n';
    for (const Subgraph& subgraph : model_[node].subgraphs) write_subgraph(node, subgraph, place);
  }
  write_outputs(graph, place);
  const auto omitted =
      std::ranges::count_if(graph.nodes, [&](NodeId n) { return !selection_.shows(n); });
  if (omitted > 0) write_note(place, concat("... ", counted(omitted, "other node"), " omitted"));
}

std::string Listing::write() && {
  constexpr std::size_t kTypicalLine = 256;
  if (selection_.is_everything()) out_.reserve(kTypicalLine * model_.nodes().size());
  write_graph(model_.main_graph(), {});
  for (const GraphId id : graph_ids(model_)) {
    const Graph& graph = model_[id];
    if (graph.role != Graph::Role::function || bodies_.contains(id) || !shows_any(graph.nodes))
      continue;
    write_note(
        {}, concat("function ", in_quotes(graph.name), ": ", counted(graph.nodes.size(), "node")),
        Ink::heading);
    write_graph(id, {std::string(kIndent, ' '), {}});
  }
  return std::move(out_);
}

}  // namespace

std::string listing(const Model& model, const PrintOptions& options) {
  return Listing(model, options).write();
}

}  // namespace irlens
