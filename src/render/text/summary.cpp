#include <algorithm>

#include "analysis/statistics.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "irlens/print.h"
#include "render/text/table.h"

namespace irlens {
namespace {

using render::Ink;
using render::Table;

constexpr std::size_t kMostPorts = 5;
constexpr std::size_t kMostOperators = 12;
constexpr std::size_t kLineWidth = 66;

std::string brief(std::string_view text) { return printable(shortened(text, kLineWidth)); }

std::string sizes(const TensorTally& tally) {
  if (tally.tensors == 0) return "0";
  return concat(with_commas(tally.elements), " in ", counted(tally.tensors, "tensor"), ", ",
                human_bytes(tally.bytes),
                tally.bytes < 1024 ? "" : concat(" (", with_commas(tally.bytes), " bytes)"));
}

std::string node_count(const Model& model, const Statistics& statistics,
                       const Selection& selection) {
  std::string text = with_commas(statistics.total.nodes);
  if (!selection.is_everything()) {
    return concat(text, " selected, of ", with_commas(Statistics(model, {}).total.nodes));
  }
  const auto count = [&](Graph::Role role) {
    return std::ranges::count(model.graphs(), role, &Graph::role);
  };
  if (const auto nested = count(Graph::Role::branch) + count(Graph::Role::body); nested > 0) {
    append(text, ", with those of ", counted(nested, "subgraph"));
  }
  if (const auto functions = count(Graph::Role::function); functions > 0) {
    append(text, ", besides those of ", counted(functions, "function"));
  }
  return text;
}

void add_ports(Table& table, const Model& model, std::string label, std::vector<Port> ports,
               bool colour) {
  if (ports.empty()) table.add({std::move(label), "none"});
  const std::size_t total = ports.size();
  if (total > kMostPorts + 1) ports.resize(kMostPorts);
  render::Column names{.most_width = kLineWidth};
  for (const Port& port : ports) names.fit(brief(model[port.value].name));
  for (const Port& port : ports) {
    std::string line;
    names.write(line, brief(model[port.value].name), colour);
    const Type& type = port.type.known() ? port.type : model[port.value].type;
    render::paint(line, shortened(to_string(type), 2 * kLineWidth), Ink::type, colour);
    table.add({std::exchange(label, ""), line});
  }
  if (total > ports.size()) {
    table.add({"", concat("and ", with_commas(total - ports.size()), " more; --nodes lists all")});
  }
}

void add_operators(Table& table, const Statistics& statistics, bool colour) {
  std::string label = "Operators";
  std::string line;
  std::size_t width = 0;
  const auto add_item = [&](const std::string& name, Ink ink, const std::string& rest) {
    const std::size_t more = display_width(name) + rest.size() + 2;
    if (width > 0) line += ',';
    if (width > 0 && width + more > kLineWidth) {
      table.add({std::exchange(label, ""), std::exchange(line, "")});
      width = 0;
    }
    if (width > 0) line += ' ';
    render::paint(line, name, ink, colour);
    line += rest;
    width += more;
  };
  const std::size_t shown = std::min(statistics.operators.size(), kMostOperators);
  for (const OperatorRow& row : std::span(statistics.operators).first(shown)) {
    add_item(brief(row.op), Ink::op, concat(' ', with_commas(row.tally.nodes)));
  }
  if (const std::size_t rest = statistics.operators.size() - shown; rest > 0) {
    add_item("and ", Ink::plain, counted(rest, "other"));
  }
  if (width > 0) table.add({label, line});
}

}  // namespace

std::string summary(const Model& model, const PrintOptions& options) {
  const Statistics statistics(model, options.selection);
  const ModelInfo& info = model.info();
  const Graph& graph = model[model.main_graph()];

  Table table({{Ink::heading}, {}});
  table.add(
      {"Format",
       concat(brief(info.format),
              info.format_version.empty() ? "" : concat(" (", brief(info.format_version), ')'))});
  table.add({"Producer", info.producer.empty() ? "not stated" : brief(info.producer)});
  if (!graph.name.empty()) table.add({"Graph", brief(graph.name)});
  table.add({"File size", human_bytes(info.file_size)});

  std::vector<Port> inputs(graph.inputs.begin(), graph.inputs.end());
  std::erase_if(inputs, [&](const Port& p) { return model[p.value].kind == Value::Kind::weight; });
  add_ports(table, model, "Inputs", inputs, options.colour);
  add_ports(table, model, "Outputs", {graph.outputs.begin(), graph.outputs.end()}, options.colour);

  table.add({"Parameters", sizes(statistics.parameters)});
  if (statistics.constants.tensors > 0) table.add({"Constants", sizes(statistics.constants)});
  table.add({"Nodes", node_count(model, statistics, options.selection)});
  add_operators(table, statistics, options.colour);

  std::string out;
  table.write(out, "", options.colour);
  return out;
}

}  // namespace irlens
