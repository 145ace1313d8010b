#include "render/text/listing.h"

#include <algorithm>

#include "analysis/explain/explanation.h"
#include "analysis/structure/bindings.h"
#include "analysis/structure/value_text.h"
#include "base/progress.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/default_inputs.h"
#include "irlens/error.h"
#include "irlens/print.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/nesting.h"
#include "model/source_lines.h"
#include "model/tensor_values.h"
#include "render/text/table.h"

namespace irlens {
namespace {

using render::Column;
using render::Ink;
using render::Table;

using Columns = std::vector<Column>;

constexpr std::size_t kIndent = 4;
constexpr std::size_t kFixedCells = 4;  // The index, the operator, the name and the result types.

class Listing {
 public:
  Listing(const Model& model, const PrintOptions& options, const render::ShownSeries& shown)
      : model_(model),
        options_(options),
        selection_(options.selection),
        shown_(shown),
        style_{.read_weights = options.weights},
        cells_(kFixedCells + shown.series.size()) {}

  std::string write() &&;
  std::string write_around(Subject subject) &&;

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
  std::string notes_on(const Value& value) const;
  std::string weight_details(const Value& value) const;
  void write_sources(const Graph& graph, const Place& place);
  void write_outputs(const Graph& graph, const Place& place);
  void fill_cells(NodeId id);
  Columns fit_columns(std::span<const NodeId> nodes);
  void write_series_headings(const Columns& columns, const Place& place);
  void write_node(NodeId id, const Columns& columns, const Place& place);
  void write_operands(const Node& node);
  void write_attributes(const Node& node, const Bindings& bindings);
  void write_source(const Node& node);
  void write_subgraph(NodeId owner, const Subgraph& subgraph, const Place& outside);
  void write_entry_graphs();
  void write_graph(GraphId id, const Place& place);

  const Model& model_;
  const PrintOptions& options_;
  const Selection& selection_;
  const render::ShownSeries& shown_;
  ValueStyle style_;
  ShownBodies bodies_;
  std::vector<std::string> cells_;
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

// A value's role and, if attributes are shown, its format and quantization. A space follows each.
std::string Listing::notes_on(const Value& value) const {
  constexpr ValueStyle kBrief{.max_items = 8};
  std::string text;
  for (const Attribute& entry : value.metadata) {
    const bool is_storage = entry.name == keys::kFormat || entry.name == keys::kQuantization;
    if (entry.name != keys::kRole && !(is_storage && options_.attributes)) continue;
    if (const auto* words = entry.value.as<std::string_view>()) {
      append(text, '{', printable(*words), '}');
    } else {
      append_value(text, model_, entry.value, kBrief);
    }
    text += ' ';
  }
  return text;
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
  Table table({{Ink::dim}, {}, {Ink::type}, render::kNumber, {}});
  for (const Port& port : graph.inputs) {
    const Value& value = model_[port.value];
    const bool has_default = value.kind == Value::Kind::weight;
    if ((has_default && !has_default_inputs(model_)) || !is_needed(port.value)) continue;
    table.add({"input", printable(value.name), to_string(value.type), "",
               has_default ? "has a default" : notes_on(value)});
  }
  for (const ValueId id : graph.weights) {
    const Value& value = model_[id];
    // A sparse weight is listed even unasked, since other tools leave it out.
    if (!is_needed(id) || (!options_.weights && value.type.kind != Type::Kind::sparse)) continue;
    table.add({"weight", printable(value.name), to_string(value.type),
               human_bytes(tensor_bytes(model_, value.tensor)),
               options_.weights ? notes_on(value) + weight_details(value) : ""});
  }
  table.write(out_, place.indent, options_.colour);
}

void Listing::write_outputs(const Graph& graph, const Place& place) {
  Table table({{Ink::dim}, {}, {Ink::type}, {}});
  for (const Port& port : graph.outputs) {
    const Value& value = model_[port.value];
    if (!is_needed(port.value)) continue;
    table.add(
        {"output", printable(value.name), to_string(best_type_of(model_, port)), notes_on(value)});
  }
  table.write(out_, place.indent, options_.colour);
}

// Fills the aligned cells of a line: the index, each series, the operator, the name and the types.
void Listing::fill_cells(NodeId id) {
  checkpoint();
  const Node& node = model_[id];
  for (std::string& cell : cells_) cell.clear();
  if (!node.is_implied || !node.subgraphs.empty()) append(cells_[0], node.index);
  auto cell = cells_.begin() + 1;
  for (const Series* series : shown_.series) {
    const bool needs_dash = (*series)[id].is_empty() && shown_.needs_headings;
    *cell++ = needs_dash ? "-" : series->text((*series)[id]);
  }
  std::string& op = cell[0];
  std::string& name = cell[1];
  std::string& types = cell[2];
  if (!node.domain.empty()) append(op, printable(node.domain), "::");
  append_printable(op, shown_op(node));
  append_printable(name, node.name);
  const auto is_typed = [&](ValueId result) {
    return result != ValueId::none && model_[result].type.known();
  };
  if (std::ranges::none_of(node.outputs, is_typed)) return;
  append_joined(types, node.outputs, ", ", [&](ValueId result) {
    types += result == ValueId::none ? "_" : to_string(model_[result].type);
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
    if (id == ValueId::none) return;
    if (const std::string notes = options_.attributes ? notes_on(model_[id]) : ""; !notes.empty())
      mark(concat(' ', trimmed(notes)));
    if (selection_.is_everything()) return;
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

void Listing::write_source(const Node& node) {
  constexpr std::size_t kMostOrigins = 8;
  std::string text;
  if (const Frame* frame = source_frame(model_, node)) {
    append(text, ' ', file_and_line(*frame), frame->code.empty() ? "" : ": ", frame->code);
  }
  std::vector<std::string> origins;
  for (const Origin& origin : node.origins)
    origins.emplace_back(origin.op.empty() ? origin.name : origin.op);
  if (!origins.empty()) append(text, " (from ", join_some(origins, kMostOrigins), ')');
  if (!text.empty()) render::paint(out_ += "  ", '#' + printable(text), Ink::dim, options_.colour);
}

void Listing::write_subgraph(NodeId owner, const Subgraph& subgraph, const Place& outside) {
  const Graph& graph = model_[subgraph.graph];
  const bool is_function = graph.role == Graph::Role::function;
  const Place inside{outside.indent + std::string(kIndent, ' '),
                     outside.bindings.enter(model_, model_[owner], subgraph.graph)};
  const std::string title = concat(printable(subgraph.name), ' ', in_quotes(graph.name), ": ");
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

Columns Listing::fit_columns(std::span<const NodeId> nodes) {
  Columns columns{{Ink::dim, true}};
  for (const Series* series : shown_.series) {
    columns.push_back(render::kNumber);
    if (shown_.needs_headings) columns.back().fit(render::name_cell(series->title));
  }
  columns.insert(columns.end(), {{Ink::op}, {}, {Ink::type, false, render::kMostTypeWidth}});
  for (const NodeId node : nodes) {
    if (!selection_.shows(node)) continue;
    fill_cells(node);
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].fit(cells_[i]);
  }
  return columns;
}

void Listing::write_series_headings(const Columns& columns, const Place& place) {
  columns[0].write(out_ += place.indent, "", options_.colour);
  for (std::size_t i = 0; i < shown_.series.size(); ++i) {
    Column column = columns[i + 1];
    column.ink = Ink::heading;
    column.write(out_, render::name_cell(shown_.series[i]->title), options_.colour);
  }
  render::end_line(out_);
}

void Listing::write_node(NodeId id, const Columns& columns, const Place& place) {
  const Node& node = model_[id];
  fill_cells(id);
  out_ += place.indent;
  for (std::size_t i = 0; i < columns.size(); ++i)
    columns[i].write(out_, cells_[i], options_.colour);
  write_operands(node);
  if (options_.attributes) write_attributes(node, place.bindings);
  if (options_.source) write_source(node);
  out_ += '\n';
}

void Listing::write_graph(GraphId id, const Place& place) {
  const Graph& graph = model_[id];
  const Columns columns = fit_columns(graph.nodes);
  write_sources(graph, place);
  if (shown_.needs_headings && shows_any(graph.nodes)) write_series_headings(columns, place);
  for (const NodeId node : graph.nodes) {
    if (!selection_.shows(node)) continue;
    write_node(node, columns, place);
    for (const Subgraph& subgraph : model_[node].subgraphs) write_subgraph(node, subgraph, place);
  }
  write_outputs(graph, place);
  const auto omitted =
      std::ranges::count_if(graph.nodes, [&](NodeId n) { return !selection_.shows(n); });
  if (omitted > 0) write_note(place, concat("... ", counted(omitted, "other node"), " omitted"));
}

void Listing::write_entry_graphs() {
  if (model_.entry_graphs().size() == 1) {
    write_graph(model_.main_graph(), {});
    return;
  }
  for (const GraphId id : model_.entry_graphs()) {
    const Graph& graph = model_[id];
    if (!selection_.is_everything() && !shows_any(graph.nodes)) continue;
    write_note({},
               concat("graph ", in_quotes(graph.name), ": ", counted(graph.nodes.size(), "node")),
               Ink::heading);
    write_graph(id, {std::string(kIndent, ' '), {}});
  }
}

std::string Listing::write() && {
  constexpr std::size_t kTypicalLine = 256;
  if (selection_.is_everything()) out_.reserve(kTypicalLine * model_.nodes().size());
  write_entry_graphs();
  for (const GraphId id : graph_ids(model_)) {
    const Graph& graph = model_[id];
    if (graph.role != Graph::Role::function || bodies_.contains(id) || !shows_any(graph.nodes))
      continue;
    write_note(
        {}, concat("function ", in_quotes(graph.name), ": ", counted(graph.nodes.size(), "node")),
        Ink::heading);
    write_graph(id, {std::string(kIndent, ' '), {}});
  }
  for (const Series* series : shown_.series) {
    for (const std::string& gap : series->gaps)
      write_note({}, concat("?: ", series->title, ": ", gap, '.'));
  }
  return std::move(out_);
}

std::string Listing::write_around(Subject subject) && {
  constexpr std::size_t kContextLines = 2;
  const Place marked{"> "};
  const Place plain{"  "};
  const auto* node = std::get_if<NodeId>(&subject);
  const auto* value = std::get_if<ValueId>(&subject);
  const auto* outputs = std::get_if<GraphId>(&subject);
  std::vector<NodeId> nodes = nodes_at(model_, subject);
  if (node != nullptr) {
    const auto all = model_[model_[*node].graph].nodes;
    const auto at = static_cast<std::size_t>(std::ranges::find(all, *node) - all.begin());
    const auto first = at - std::min(at, kContextLines);
    const auto near = all.subspan(first, std::min(all.size(), at + kContextLines + 1) - first);
    nodes.assign(near.begin(), near.end());
  }
  nodes.resize(std::min(nodes.size(), 2 * kContextLines + 1));
  if (value != nullptr) {
    const Value& source = model_[*value];
    Table table({{Ink::dim}, {}, {Ink::type}, {}});
    table.add({std::string(to_string(source.kind)), printable(source.name), to_string(source.type),
               notes_on(source)});
    table.write(out_, marked.indent, options_.colour);
  }
  const Columns columns = fit_columns(nodes);
  if (shown_.needs_headings && !nodes.empty()) write_series_headings(columns, plain);
  for (const NodeId id : nodes)
    write_node(id, columns, node != nullptr && id == *node ? marked : plain);
  if (outputs != nullptr) write_outputs(model_[*outputs], marked);
  return std::move(out_);
}

}  // namespace

std::string render::listing_around(const Model& model, Subject subject, const ShownSeries& shown,
                                   bool colour) {
  return Listing(model, {.colour = colour}, shown).write_around(subject);
}

std::string listing(const Model& model, const PrintOptions& options) {
  return Listing(model, options, render::ShownSeries(model, options)).write();
}

}  // namespace irlens
