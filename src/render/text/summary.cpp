#include <algorithm>
#include <map>

#include "analysis/cost/macs_formula.h"
#include "analysis/cost/statistics.h"
#include "analysis/delegation/deployment.h"
#include "analysis/structure/value_text.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/default_inputs.h"
#include "diff/steps.h"
#include "irlens/print.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/failure_site.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "render/text/compilations.h"
#include "render/text/partial_figures.h"
#include "render/text/series_report.h"
#include "render/text/table.h"
#include "shapes/unresolved.h"

namespace irlens {
namespace {

using render::Ink;
using render::Table;

constexpr std::size_t kMostPorts = 5;
constexpr std::size_t kMostOperators = 12;
constexpr std::size_t kLongestFormula = 100;
constexpr std::size_t kSummaryRankedNodes = 5;
constexpr std::size_t kLineWidth = 66;

std::string one_line(std::string_view text) { return printable(shortened(text, kLineWidth)); }

std::string sizes(const TensorTally& tally) {
  if (tally.tensors == 0) return {};
  return concat(with_commas(tally.elements), " in ", counted(tally.tensors, "tensor"), ", ",
                human_bytes(tally.bytes),
                tally.bytes < 1024 ? "" : concat(" (", with_commas(tally.bytes), " bytes)"));
}

void add_figures(Table& table, const Model& model, const Statistics& statistics,
                 const Selection& selection) {
  const auto or_zero = [](const std::string& figure) { return figure.empty() ? "0" : figure; };
  table.add({"Parameters", or_zero(partial_figure(sizes(statistics.parameters),
                                                  statistics.weight_gaps.empty()))});
  if (statistics.constants.tensors > 0) table.add({"Constants", sizes(statistics.constants)});
  const MacsFormula formula(model, selection, statistics.work_gaps);
  const bool shows_formula = formula.is_whole && !formula.text.empty();
  table.add({"MACs", !shows_formula ? or_zero(macs_figure(statistics.total))
                     : formula.text.size() <= kLongestFormula
                         ? printable(formula.text)
                         : "a long formula, which `irlens stats` prints"});
  if (!formula.text.empty())
    table.add({"", concat("For a number, give ", render::dim_options(formula.symbols))});
  if (!statistics.weight_gaps.empty() || (!statistics.work_gaps.empty() && !shows_formula))
    table.add({"", "?: not known; `irlens stats` says why, and what to do"});
  if (const std::string why = why_inference_stopped(model); !why.empty())
    table.add({"Shapes", concat("Incomplete: ", why)});
  if (!statistics.variant.empty()) {
    table.add({"", concat("These figures are of ", one_line(statistics.variant), " alone")});
  } else if (model.entry_graphs().size() > 1) {
    table.add({"", "These figures are of all graphs together"});
  }
}

std::string node_count(const Model& model, const Statistics& statistics,
                       const Selection& selection) {
  std::string text = with_commas(statistics.total.nodes);
  if (!selection.is_everything()) {
    return concat(text, " selected, of ", with_commas(Statistics(model, {}).total.nodes));
  }
  if (const std::size_t graphs = model.entry_graphs().size(); graphs > 1)
    append(text, " in ", counted(graphs, "graph"));
  if (statistics.subgraphs > 0)
    append(text, ", with those of ", counted(statistics.subgraphs, "subgraph"));
  const auto functions = std::ranges::count(model.graphs(), Graph::Role::function, &Graph::role);
  if (functions > 0) {
    append(text, ", besides those of ", counted(functions, "function"));
  }
  return text;
}

void add_ports(Table& table, const Model& model, std::string label, std::vector<Port> ports,
               bool colour) {
  const bool are_inputs = label == "Inputs";
  if (ports.empty()) table.add({std::move(label), "none"});
  const std::size_t total = ports.size();
  if (total > kMostPorts + 1) ports.resize(kMostPorts);
  render::Column names{.most_width = kLineWidth};
  for (const Port& port : ports) names.fit(one_line(model[port.value].name));
  for (const Port& port : ports) {
    std::string line;
    names.write(line, one_line(model[port.value].name), colour);
    const Type& type = best_type_of(model, port);
    render::paint(line, shortened(to_string(type), 2 * kLineWidth), Ink::type, colour);
    if (are_inputs && model[port.value].kind == Value::Kind::weight) line += "  has a default";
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
  const std::size_t shown = std::min(statistics.ops.size(), kMostOperators);
  for (const TallyRow& row : std::span(statistics.ops).first(shown)) {
    add_item(one_line(row.name), Ink::op, concat(' ', with_commas(row.tally.nodes)));
  }
  if (const std::size_t rest = statistics.ops.size() - shown; rest > 0) {
    add_item("and ", Ink::plain, counted(rest, "other"));
  }
  if (width > 0) table.add({label, line});
}

void add_rows(Table& table, std::string label, const std::vector<std::string>& rows) {
  constexpr std::size_t kMostRows = 12;
  for (const std::string& text : std::span(rows).first(std::min(rows.size(), kMostRows)))
    table.add({std::exchange(label, ""), text});
  if (rows.size() > kMostRows)
    table.add(
        {"", concat("and ", with_commas(rows.size() - kMostRows), " more; --json lists all")});
}

std::vector<std::string> dumped_by_rows(const Model& model, const Graph& graph) {
  std::vector<std::string> rows;
  if (const auto* description = find<std::string_view>(graph.metadata, keys::kDescription))
    rows.push_back(printable(*description));
  for (const AttributeValue& frame : list_items(graph.metadata, keys::kFrames))
    rows.push_back(value_text(model, frame, kCompactValue));
  return rows;
}

// The ranges of symbolic sizes, or of each profile's inputs.
std::vector<std::string> size_ranges(const Model& model, const Graph& graph) {
  std::vector<std::string> rows;
  const Map* symbols = find<Map>(graph.metadata, keys::kSymbols);
  for (const Attribute& symbol : symbols == nullptr ? Attributes() : symbols->entries) {
    const auto bounds = list_items({&symbol, 1}, symbol.name);
    std::string& text = rows.emplace_back(one_line(symbol.name));
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      if (bounds[i].index() != 0)
        append(text, i == 0 ? " from " : " up to ", value_text(model, bounds[i], kCompactValue));
    }
  }
  for (std::size_t number = 0;
       const AttributeValue& profile : list_items(model.info().metadata, keys::kProfiles)) {
    for (const Attribute& input :
         profile.as<Map>() == nullptr ? Attributes() : profile.as<Map>()->entries) {
      const auto shapes = list_items({&input, 1}, input.name);
      if (shapes.size() != 3) continue;
      rows.push_back(concat("profile ", number, ": ", one_line(input.name), " min ",
                            value_text(model, shapes[0], kCompactValue), " opt ",
                            value_text(model, shapes[1], kCompactValue), " max ",
                            value_text(model, shapes[2], kCompactValue)));
    }
    ++number;
  }
  return rows;
}

std::vector<std::string> delegate_rows(const Model& model, const Tally& inside) {
  std::vector<std::string> rows;
  for (const auto& [name, backend] : Deployment(model).backends) {
    rows.push_back(
        concat(counted(backend.calls, "call"), " to ", one_line(name),
               backend.payload_bytes == 0
                   ? ""
                   : concat(", with ", human_bytes(backend.payload_bytes), " of payload")));
  }
  if (inside.nodes > 0) {
    rows.push_back(concat(counted(inside.nodes, "node"), " and ", human_bytes(inside.weight_bytes),
                          " of the weights are inside"));
  }
  return rows;
}

void add_failure(Table& table, const Model& model) {
  const Map* failure = find<Map>(model.info().metadata, keys::kFailure);
  const auto* error =
      failure == nullptr ? nullptr : find<std::string_view>(failure->entries, "error");
  if (error == nullptr) return;
  std::vector<std::string> lines;
  for (std::string_view rest = *error; !rest.empty();)
    lines.push_back(printable(shortened(take_until(rest, "\n"), 2 * kLineWidth)));
  add_rows(table, "Failure", lines);
  const auto site = find_failure_site(model);
  const NodeId* node = site ? std::get_if<NodeId>(&*site) : nullptr;
  table.add({"", concat(node == nullptr ? "" : concat("at ", describe(model, *node), "; "),
                        "see `irlens explain`")});
}

bool is_whole_file(const Model& model) {
  return model.entry_graphs().size() == find_entry_graphs(model).size() &&
         (model.entry_graphs().size() > 1 || model[model.main_graph()].nodes.empty());
}

std::string compile_log_summary(const Model& model, const CompileLog& log, bool colour) {
  const auto at_least = [](std::size_t count, bool is_all) {
    return is_all       ? with_commas(count)
           : count == 0 ? "not known from this log"
                        : "at least " + with_commas(count);
  };
  Table table({{Ink::heading}, {}});
  table.add({"Format", concat(one_line(model.info().format), " (a log of torch.compile)")});
  if (model.info().file_size > 0) table.add({"File size", human_bytes(model.info().file_size)});
  table.add({"Compilations", with_commas(log.compilations.size())});
  table.add({"Recompilations", at_least(log.count_recompilations(), log.lists_all_compilations)});
  table.add({"Graph breaks", at_least(log.graph_breaks.size(), log.lists_all_graph_breaks)});
  std::vector<std::string> printed;
  for (const GraphId id : model.entry_graphs()) {
    if (model[id].name.starts_with("printed_")) printed.emplace_back(model[id].name);
  }
  add_rows(table, "Other graphs", printed);
  std::string out;
  table.write(out, "", colour);
  render::write_compilations(out, model, log, colour);
  render::paint(out += '\n',
                "Pick a stage with --graph. `irlens diff` tells what each one changed.", Ink::dim,
                colour);
  return out + '\n';
}

// For the steps of a lazy-tensor dump, the earlier one with the same graph.
std::vector<std::string> repeated_steps(const Model& model) {
  std::vector<std::string> notes(model.entry_graphs().size());
  std::map<std::uint64_t, GraphId> first_uses;
  for (std::size_t i = 0; diffing::has_steps(model) && i < notes.size(); ++i) {
    const GraphId id = model.entry_graphs()[i];
    const auto [first, is_new] = first_uses.try_emplace(diffing::hash_of_step(model, id), id);
    notes[i] = is_new ? "compiled" : concat("as ", one_line(model[first->second].name));
  }
  return notes;
}

void write_graph_list(std::string& out, const Model& model, bool colour) {
  if (model.entry_graphs().size() == 1) return;
  Table table({{Ink::dim, true}, {}, render::kNumber, {Ink::dim}, {}});
  const std::vector<std::string> notes = repeated_steps(model);
  table.add_heading({"", "Graph", "Nodes"});
  for (std::size_t place = 0; const GraphId id : model.entry_graphs()) {
    const auto* description = find<std::string_view>(model[id].metadata, keys::kDescription);
    table.add({concat(place), one_line(model[id].name),
               with_commas(std::ranges::count_if(
                   model[id].nodes, [&](NodeId node) { return !model[node].is_implied; })),
               description == nullptr ? "" : printable(shortened(*description, 2 * kLineWidth)),
               notes[place]});
    ++place;
  }
  table.write(out += '\n', "", colour);
  render::paint(out, "Pick one with --graph, by its name or number.", Ink::dim, colour);
  if (!notes[0].empty())
    render::paint(out, " `irlens diff` tells why each was compiled.", Ink::dim, colour);
  out += '\n';
}

}  // namespace

std::string summary(const Model& model, const PrintOptions& options) {
  const auto log = compile_log_of(model);
  if (log && options.selection.is_everything() && is_whole_file(model))
    return compile_log_summary(model, *log, options.colour);
  const Statistics statistics(model, options.selection);
  const ModelInfo& info = model.info();
  const Graph& graph = model[model.main_graph()];

  Table table({{Ink::heading}, {}});
  table.add({"Format", concat(one_line(info.format),
                              info.format_version.empty()
                                  ? ""
                                  : concat(" (", one_line(info.format_version), ')'))});
  add_failure(table, model);
  table.add({"Producer", info.producer.empty() ? "not stated" : one_line(info.producer)});
  const std::size_t others = model.entry_graphs().size() - 1;
  if (!graph.name.empty())
    table.add({"Graph", concat(one_line(graph.name),
                               others == 0 ? "" : concat(", and ", with_commas(others), " more"))});
  if (others == 0) add_rows(table, "Dumped by", dumped_by_rows(model, graph));
  if (info.file_size > 0) table.add({"File size", human_bytes(info.file_size)});

  std::vector<Port> inputs(graph.inputs.begin(), graph.inputs.end());
  const auto defaulted = std::ranges::stable_partition(
      inputs, [&](const Port& p) { return model[p.value].kind != Value::Kind::weight; });
  if (!has_default_inputs(model)) inputs.erase(defaulted.begin(), inputs.end());
  std::vector<std::string> bindings;
  for (const AttributeValue& name : list_items(info.metadata, keys::kBindings))
    bindings.push_back(shortened(value_text(model, name, kCompactValue), kLineWidth));
  if (inputs.empty() && graph.outputs.empty() && !bindings.empty()) {
    add_rows(table, "Bindings", bindings);
  } else {
    add_ports(table, model, "Inputs", inputs, options.colour);
    add_ports(table, model, "Outputs", {graph.outputs.begin(), graph.outputs.end()},
              options.colour);
  }
  add_rows(table, "Sizes", size_ranges(model, graph));

  add_figures(table, model, statistics, options.selection);
  table.add({"Nodes", node_count(model, statistics, options.selection)});
  add_operators(table, statistics, options.colour);
  add_rows(table, "Delegates", delegate_rows(model, statistics.in_delegates));
  const auto reports = render::series_reports(model, options);
  for (const render::SeriesReport& report : reports) table.add(report.summary_cells());

  std::string out;
  table.write(out, "", options.colour);
  for (const render::SeriesReport& report : reports)
    report.write_nodes(out, kSummaryRankedNodes, options.colour);
  write_graph_list(out, model, options.colour);
  if (log && find_entry_graphs(model).size() == 1)
    render::write_compilations(out, model, *log, options.colour);
  return out;
}

}  // namespace irlens
