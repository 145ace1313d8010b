#include "analysis/cost/macs_formula.h"
#include "analysis/cost/statistics.h"
#include "analysis/discovery/discover.h"
#include "base/json_writer.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "irlens/print.h"
#include "model/names.h"
#include "render/memory/peak_report.h"
#include "render/text/compilations.h"
#include "render/text/delegation_report.h"
#include "render/text/deployment_report.h"
#include "render/text/module_rows.h"
#include "render/text/partial_figures.h"
#include "render/text/series_report.h"
#include "render/text/table.h"
#include "render/text/traffic_report.h"
#include "render/text/weight_report.h"
#include "shapes/unresolved.h"

namespace irlens {
namespace {

using render::Ink;
using render::Table;
using render::write_footnote;

constexpr std::size_t kMostRankedNodes = 15;

Table tally_table(std::string subject, Ink ink) {
  Table table({{ink}, render::kNumber, render::kNumber, render::kNumber});
  table.add_heading({std::move(subject), "Nodes", "Weights", "MACs"});
  return table;
}

std::vector<std::string> cells(std::string name, const Tally& tally) {
  const auto or_dash = [](const std::string& figure) { return figure.empty() ? "-" : figure; };
  return {std::move(name), with_commas(tally.nodes), or_dash(weights_figure(tally)),
          or_dash(macs_figure(tally))};
}

std::vector<TallyRow> followed_by(std::vector<TallyRow> rows, const std::vector<TallyRow>& more) {
  rows.insert(rows.end(), more.begin(), more.end());
  return rows;
}

Table operator_table(std::string subject, const std::vector<TallyRow>& rows) {
  Table table = tally_table(std::move(subject), Ink::op);
  Tally total;
  for (const TallyRow& row : rows) {
    table.add(cells(render::name_cell(row.name), row.tally));
    total.add(row.tally);
  }
  table.add_heading(cells("Total", total));
  return table;
}

// The rows that the outermost modules need beside them to add up to the total.
std::vector<TallyRow> outside_modules(const Statistics& statistics) {
  if (statistics.no_module.is_empty()) return statistics.apart;
  return followed_by({{"(no module)", statistics.no_module}}, statistics.apart);
}

std::vector<ScopeId> used_scopes(const Model& model, const Statistics& statistics) {
  return render::modules_in_order(
      model, [&](ScopeId id) { return !statistics.modules[row(id)].tally.is_empty(); });
}

void write_modules(std::string& out, const Model& model, const Statistics& statistics,
                   bool colour) {
  std::vector<ScopeId> scopes = used_scopes(model, statistics);
  if (scopes.empty()) return;
  const std::size_t dropped = render::drop_deep_modules(model, scopes);
  Table table = tally_table("Module", Ink::plain);
  for (const ScopeId id : scopes) {
    const auto& [tally, guessed_nodes] = statistics.modules[row(id)];
    table.add(cells(render::module_cell(model, id, guessed_nodes > 0), tally));
  }
  for (const TallyRow& row : outside_modules(statistics)) table.add(cells(row.name, row.tally));
  table.add_heading(cells("Total", statistics.total));
  table.write(out += '\n', "", colour);
  render::write_module_footnotes(out, model, statistics.modules[row(ScopeId::root)].guessed_nodes,
                                 dropped, colour);
}

void write_tally(JsonWriter& json, const Tally& tally) {
  json.field("nodes", tally.nodes);
  json.field("weight_bytes", tally.weight_bytes);
  json.field("macs", tally.macs);
  json.field("nodes_with_unknown_macs", tally.nodes_without_macs);
  json.field("unknown_weights", tally.unknown_weights);
  render::write_traffic(json, tally.traffic);
}

void write_rows(JsonWriter& json, const std::vector<TallyRow>& rows) {
  json.records(rows, [&](const TallyRow& row) {
    json.field("name", row.name);
    write_tally(json, row.tally);
  });
}

void write_modules(JsonWriter& json, const Model& model, const Statistics& statistics) {
  std::vector<std::pair<std::string_view, ModuleTally>> rows;
  const std::vector<ScopeId> scopes = used_scopes(model, statistics);
  rows.reserve(scopes.size());
  for (const ScopeId id : scopes) rows.emplace_back(model[id].path, statistics.modules[row(id)]);
  const auto outside = rows.empty() ? std::vector<TallyRow>() : outside_modules(statistics);
  for (const TallyRow& row : outside) rows.emplace_back(row.name, ModuleTally{row.tally});
  std::size_t place = 0;
  json.records(rows, [&](const auto& row) {
    json.field("name", row.first);
    write_tally(json, row.second.tally);
    const Scope* scope = place < scopes.size() ? &model[scopes[place++]] : nullptr;
    json.field("depth", scope != nullptr ? scope->depth : 1);
    json.field("guessed_nodes", row.second.guessed_nodes);
    if (scope != nullptr && scope->is_discovered()) json.field("discovered", true);
  });
}

void write_gaps(JsonWriter& json, const Model& model, const std::vector<Gap>& gaps) {
  json.records(gaps, [&](const Gap& gap) {
    json.field("cause", to_string(gap.cause));
    json.field("message", to_string(model, gap));
    json.key("ops").object([&] {
      for (const auto& [op, count] : gap.ops) json.field(op, count);
    });
  });
}

}  // namespace

std::string stats(const Model& model, const PrintOptions& options) {
  if (const auto grouped = with_discovered_modules(model)) return stats(*grouped, options);
  const auto reports = render::series_reports(model, options);
  const Statistics statistics(model, options.selection, Statistics::Depth::tables);
  std::string out;
  operator_table("Operator", followed_by(statistics.operators, statistics.apart))
      .write(out, "", options.colour);
  for (const std::string& sentence : render::gap_sentences(model, statistics))
    write_footnote(out, "?: " + sentence, options.colour);
  if (const std::string why = why_inference_stopped(model);
      !why.empty() && out.find(why) == std::string::npos)
    write_footnote(out, concat("Some shapes are unknown: ", why, '.'), options.colour);
  if (const MacsFormula formula(model, options.selection, statistics.work_gaps);
      !formula.text.empty()) {
    append(out, "\nMACs = ", printable(formula.text), formula.is_whole ? "\n" : " + ?\n");
    write_footnote(out, concat("For numbers, give ", render::dim_options(formula.symbols), '.'),
                   options.colour);
  }
  if (!statistics.variant.empty()) {
    write_footnote(out,
                   concat("Weights and MACs are those of ", render::name_cell(statistics.variant),
                          "; --graph picks another."),
                   options.colour);
  }
  render::write_traffic(out, model, statistics, options.colour);

  Table elements = tally_table("Element type", Ink::type);
  for (const TallyRow& row : statistics.elements) elements.add(cells(row.name, row.tally));
  elements.write(out += '\n', "", options.colour);
  write_modules(out, model, statistics, options.colour);

  if (is_partitioned(model))
    render::write_delegation(out, model, Delegation(model, options.selection), options.colour);
  if (!statistics.payload_operators.empty()) {
    operator_table("Inside delegates", statistics.payload_operators)
        .write(out += '\n', "", options.colour);
  }
  render::write_deployment(out, model, Deployment(model), options.colour);
  render::write_peak(out, model, options.colour);
  for (const render::SeriesReport& report : reports) {
    report.write_nodes(out, kMostRankedNodes, options.colour);
    report.write_groups(out, options.colour);
  }
  if (options.weights) render::write_weights(out, model, options.selection, options.colour);
  return out;
}

std::string stats_json(const Model& model, const PrintOptions& options) {
  if (const auto grouped = with_discovered_modules(model)) return stats_json(*grouped, options);
  const auto reports = render::series_reports(model, options);
  const Statistics statistics(model, options.selection, Statistics::Depth::tables);
  JsonWriter json;
  json.object([&] {
    json.field("format", model.info().format);
    write_tally(json, statistics.total);
    json.field("delegate_calls", statistics.delegate_calls);
    json.field("parameters", statistics.parameters.elements);
    json.field("parameter_bytes", statistics.parameters.bytes);
    if (!statistics.variant.empty()) json.field("counted", statistics.variant);
    if (const MacsFormula formula(model, options.selection, statistics.work_gaps);
        !formula.text.empty()) {
      json.field("macs_formula", formula.text);
      json.field("macs_formula_is_whole", formula.is_whole);
    }
    if (const NodeId stop = where_inference_stopped(model); stop != NodeId::none) {
      json.key("inference_stopped").object([&] {
        json.field("node", node_address(model, stop));
        json.field("op", qualified_op(model[stop]));
        json.field("message", why_inference_stopped(model));
      });
    }
    write_gaps(json.key("macs_lack"), model, statistics.work_gaps);
    write_gaps(json.key("weights_lack"), model, statistics.weight_gaps);
    write_gaps(json.key("bytes_lack"), model, statistics.traffic_gaps);
    json.key("ops").object([&] {
      for (const TallyRow& row : statistics.ops) json.field(row.name, row.tally.nodes);
    });
    write_rows(json.key("by_operator"), followed_by(statistics.operators, statistics.apart));
    write_rows(json.key("by_element_type"), statistics.elements);
    write_modules(json.key("by_module"), model, statistics);
    if (!statistics.payload_operators.empty())
      write_rows(json.key("by_payload_operator"), statistics.payload_operators);
    if (is_partitioned(model) || traits_of(model).supports_delegates)
      render::write_delegation(json, model, Delegation(model, options.selection));
    render::write_deployment(json, model, Deployment(model));
    render::write_peak(json, model);
    if (const auto log = compile_log_of(model)) render::write_compilations(json, model, *log);
    render::SeriesReport::write_json(json, reports);
    if (options.weights) render::write_weights(json, model, options.selection);
  });
  return json.finish();
}

}  // namespace irlens
