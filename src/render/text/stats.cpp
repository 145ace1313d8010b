#include <algorithm>

#include "analysis/statistics.h"
#include "base/buckets.h"
#include "base/json_writer.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "irlens/print.h"
#include "model/dataflow.h"
#include "model/names.h"
#include "render/text/delegation_report.h"
#include "render/text/sections.h"
#include "render/text/table.h"
#include "render/text/weight_report.h"

namespace irlens {
namespace {

using render::Ink;
using render::Table;

constexpr std::size_t kMostModuleRows = 60;
constexpr std::size_t kMostSlowRows = 15;
constexpr std::size_t kNameLimit = 80;

Table tally_table(std::string subject, Ink ink) {
  Table table({{ink}, render::kNumber, render::kNumber, render::kNumber});
  table.add_heading({std::move(subject), "Nodes", "Weights", "MACs"});
  return table;
}

std::vector<std::string> cells(std::string name, const Tally& tally) {
  std::string macs = tally.macs > 0 ? human_count(tally.macs) : "-";
  if (tally.nodes_without_macs > 0) macs = tally.macs > 0 ? macs + " + ?" : "?";
  return {std::move(name), with_commas(tally.nodes),
          tally.weight_bytes > 0 ? human_bytes(tally.weight_bytes) : "-", macs};
}

Table operator_table(std::string subject, const Statistics& statistics) {
  Table table = tally_table(std::move(subject), Ink::op);
  for (const OperatorRow& row : statistics.operators) {
    table.add(cells(printable(shortened(row.op, kNameLimit)), row.tally));
  }
  table.add_heading(cells("Total", statistics.total));
  return table;
}

// The scopes that hold any counted node, each before those inside it.
std::vector<ScopeId> used_scopes(const Model& model, const Statistics& statistics) {
  const Buckets<ScopeId> children(model.scopes().size(), [&](auto add) {
    for (const ScopeId id : scope_ids(model)) {
      if (id != ScopeId::root && statistics.scopes[row(id)].nodes > 0)
        add(row(model[id].parent), id);
    }
  });
  std::vector<ScopeId> scopes;
  for (std::vector<ScopeId> pending{ScopeId::root}; !pending.empty();) {
    const ScopeId id = pending.back();
    pending.pop_back();
    if (id != ScopeId::root) scopes.push_back(id);
    pending.insert(pending.end(), children[row(id)].rbegin(), children[row(id)].rend());
  }
  return scopes;
}

// As many levels as fit, and at least as many as it takes to divide the model.
void write_modules(std::string& out, const Model& model, const Statistics& statistics,
                   bool colour) {
  const std::vector<ScopeId> scopes = used_scopes(model, statistics);
  if (scopes.empty()) return;
  const auto count_to = [&](std::uint32_t depth) {
    return static_cast<std::size_t>(
        std::ranges::count_if(scopes, [&](ScopeId id) { return model[id].depth <= depth; }));
  };
  std::uint32_t depth = 1;
  while (count_to(depth) < scopes.size() &&
         (count_to(depth + 1) <= kMostModuleRows || count_to(depth) <= depth + 2)) {
    ++depth;
  }
  Table table = tally_table("Module", Ink::plain);
  for (const ScopeId id : scopes) {
    if (model[id].depth > depth) continue;
    const std::string indent(std::size_t{2} * (model[id].depth - 1), ' ');
    table.add(cells(indent + printable(shortened(scope_label(model, id), kNameLimit)),
                    statistics.scopes[row(id)]));
  }
  table.write(out += '\n', "", colour);
  if (const std::size_t hidden = scopes.size() - count_to(depth); hidden > 0) {
    render::paint(out,
                  concat(counted(hidden, "deeper module"), " not shown; see --scope or --json."),
                  Ink::dim, colour);
    out += '\n';
  }
}

void write_tally(JsonWriter& json, const Tally& tally) {
  json.field("nodes", tally.nodes);
  json.field("weight_bytes", tally.weight_bytes);
  json.field("macs", tally.macs);
  json.field("nodes_with_unknown_macs", tally.nodes_without_macs);
}

}  // namespace

std::string stats(const Model& model, const PrintOptions& options) {
  const Statistics statistics(model, options.selection);
  std::string out;
  operator_table("Operator", statistics).write(out, "", options.colour);
  if (const auto unknown = statistics.total.nodes_without_macs; unknown > 0) {
    render::paint(out,
                  concat("?: for ", counted(unknown, "node"),
                         " the file lacks static shapes, or irlens a formula."),
                  Ink::dim, options.colour);
    out += '\n';
  }

  Table elements = tally_table("Element type", Ink::type);
  for (const ElementRow& row : statistics.elements) elements.add(cells(row.name, row.tally));
  elements.write(out += '\n', "", options.colour);
  write_modules(out, model, statistics, options.colour);

  if (is_partitioned(model))
    render::write_delegation(out, model, Delegation(model, options.selection), options.colour);
  const Statistics delegated(model, options.selection, Statistics::Within::delegates);
  if (delegated.total.nodes > 0)
    operator_table("Inside delegates", delegated).write(out += '\n', "", options.colour);
  render::write_deployment(out, model, Deployment(model), options.colour);
  render::write_slowest(out, model, Timing(model, options.selection), kMostSlowRows,
                        options.colour);
  if (options.weights) render::write_weights(out, model, options.selection, options.colour);
  return out;
}

std::string stats_json(const Model& model, const PrintOptions& options) {
  const Statistics statistics(model, options.selection);
  JsonWriter json;
  json.object([&] {
    json.field("format", model.info().format);
    write_tally(json, statistics.total);
    json.field("delegate_calls", statistics.delegate_calls);
    json.field("parameters", statistics.parameters.elements);
    json.field("parameter_bytes", statistics.parameters.bytes);
    json.key("ops").object([&] {
      for (const OperatorRow& row : statistics.operators) json.field(row.op, row.tally.nodes);
    });
    json.key("by_operator").records(statistics.operators, [&](const OperatorRow& row) {
      json.field("name", row.op);
      write_tally(json, row.tally);
    });
    json.key("by_element_type").records(statistics.elements, [&](const ElementRow& row) {
      json.field("name", row.name);
      write_tally(json, row.tally);
    });
    json.key("by_module").records(used_scopes(model, statistics), [&](ScopeId id) {
      json.field("name", model[id].path);
      write_tally(json, statistics.scopes[row(id)]);
    });
    if (is_partitioned(model) || is_executorch(model))
      render::write_delegation(json, model, Delegation(model, options.selection));
    render::write_deployment(json, model, Deployment(model));
    render::write_slowest(json, model, Timing(model, options.selection));
    if (options.weights) render::write_weights(json, model, options.selection);
  });
  return json.finish();
}

}  // namespace irlens
