#include <algorithm>
#include <cmath>

#include "base/json_writer.h"
#include "base/strings.h"
#include "diff/series_changes.h"
#include "diff/wording.h"
#include "diff/wording/lowering.h"
#include "diff/wording/totals.h"
#include "model/names.h"

namespace irlens {
namespace {

// Indexed by Difference::Kind.
constexpr std::string_view kKinds[] = {"operator", "attribute", "operand", "constant", "weight",
                                       "type",     "placement", "port",    "order"};

std::optional<double> if_finite(double number) {
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

void write_differences(JsonWriter& json, const std::vector<Difference>& differences) {
  json.array(differences, [&](const Difference& difference) {
    json.object([&] {
      json.field("kind", kKinds[row(difference.kind)]);
      json.field("name", difference.name);
      json.field("a", difference.a);
      json.field("b", difference.b);
      if (difference.largest) json.field("largest", if_finite(*difference.largest));
    });
  });
}

// Null for a figure that is unknown, even in part, and for one that does not apply.
void write_figures(JsonWriter& json, const std::array<Figure, 2>& figures) {
  json.array(figures, [&](const Figure& figure) {
    json.value(figure.number && !figure.is_partial ? if_finite(*figure.number) : std::nullopt);
  });
}

void write_pair_times(JsonWriter& json, const Diff& diff, const Pair& pair) {
  for (const auto& series : diff.series) {
    if (series->either().name != "time") continue;
    const auto& [a, b] = series->sides;
    const std::array times{a ? a->fold_over(pair.a) : Figure(),
                           b ? b->fold_over(pair.b) : Figure()};
    if (times[0].number || times[1].number) write_figures(json.key("time_ms"), times);
  }
}

void write_series(JsonWriter& json, const Diff& diff) {
  std::vector<const Diff::SeriesPair*> compared;
  for (const auto& series : diff.series) {
    if (series->is_in_both()) compared.push_back(series.get());
  }
  if (compared.empty()) return;
  const auto write_addresses = [&](const Model& model, const std::vector<NodeId>& nodes,
                                   std::string_view key) {
    json.key(key).array(nodes, [&](NodeId id) { json.value(node_address(model, id)); });
  };
  json.key("series").records(compared, [&](const Diff::SeriesPair* series) {
    const diffing::SeriesChange change = diffing::series_change(diff, *series);
    json.field("name", series->either().name);
    json.field("unit", series->either().unit);
    write_figures(json.key("total"), change.totals);
    json.key("nodes").records(change.nodes, [&](const diffing::NodeFigures& entry) {
      write_addresses(*diff.a, entry.nodes[0], "a");
      write_addresses(*diff.b, entry.nodes[1], "b");
      write_figures(json.key("values"), entry.figures);
      if (entry.is_unknown()) json.field("unknown", true);
    });
  });
}

void write_graph(JsonWriter& json, const Diff& diff, const GraphDiff& graph) {
  const auto model_of = [&](int side) -> const Model& { return side == 0 ? *diff.a : *diff.b; };
  const auto is_inside = [&](int side, NodeId id) {
    return model_of(side)[id].graph != (side == 0 ? graph.a : graph.b);
  };
  // An index cannot name a node inside a payload. In a pair, its delegate call stands for it.
  const auto write_nodes = [&](std::string_view key, int side, const std::vector<NodeId>& nodes,
                               bool is_pair) {
    const Model& model = model_of(side);
    std::vector<std::uint32_t> indices;
    std::vector<NodeId> inside;
    for (const NodeId id : nodes) {
      if (is_inside(side, id)) inside.push_back(id);
      if (is_pair || !is_inside(side, id))
        indices.push_back(model[outermost_in(model, side == 0 ? graph.a : graph.b, id)].index);
    }
    if (!inside.empty()) {
      std::ranges::sort(indices);
      indices.erase(std::ranges::unique(indices).begin(), indices.end());
    }
    json.key(key).array(indices, [&](std::uint32_t index) { json.value(index); });
    if (!inside.empty())
      json.key(concat(key, "_inside")).array(inside, [&](NodeId id) {
        json.value(node_address(model, id));
      });
  };
  json.key("pairs").records(graph.pairs, [&](const Pair& pair) {
    write_nodes("a", 0, pair.a, true);
    write_nodes("b", 1, pair.b, true);
    json.field("change", to_string(pair.change));
    json.field("found_by", pair.found_by);
    if (pair.is_guess) json.field("guess", true);
    if (!pair.folded.empty()) write_nodes("folded", 0, pair.folded, false);
    if (pair.quantized_to != ElementType::unknown)
      json.field("quantized_to", to_string(pair.quantized_to));
    if (const Node* call = graph.is_lowered ? delegate_among(*diff.b, pair.b) : nullptr)
      json.field("delegated_to", call->op);
    if (!pair.differences.empty()) write_differences(json.key("differences"), pair.differences);
    if (pair.is_propagated) json.field("propagated", true);
    write_pair_times(json, diff, pair);
  });
  write_nodes("removed", 0, graph.removed, false);
  write_nodes("added", 1, graph.added, false);
  if (!graph.folded.empty()) write_nodes("folded", 0, graph.folded, false);
  write_differences(json.key("ports"), graph.ports);
  write_differences(json.key("settings"), graph.settings);
}

void write_name(JsonWriter& json, const Model& model, GraphId id) {
  if (id == GraphId::none) {
    json.null();
    return;
  }
  json.object([&] {
    json.field("name", model[id].name);
    json.field("parent", model[id].parent == NodeId::none
                             ? std::nullopt
                             : std::optional(node_address(model, model[id].parent)));
  });
}

}  // namespace

std::string diff_json(const Diff& diff) {
  JsonWriter json;
  json.object([&] {
    const auto write_line = [&](const std::string& line) { json.value(line); };
    const bool is_decided = diff.has_changes() || diff.is_same();
    json.field("same", is_decided ? std::optional(diff.is_same()) : std::nullopt);
    if (diff.has_changes()) diffing::write_totals(json.key("totals"), diff);
    json.key("summary").array(summary_lines(diff, false), write_line);
    json.key("unknown").array(diff.unknown, write_line);
    json.key("remarks").array(diff.remarks, write_line);
    json.key("weights").records(diff.weights, [&](const WeightChange& weight) {
      json.field("a", weight.a);
      json.field("b", weight.b);
      json.field("type_a", weight.type_a);
      json.field("type_b", weight.type_b);
      json.field("largest", if_finite(weight.largest));
      json.field("relative", if_finite(weight.relative));
      json.field("differing", weight.differing);
      json.field("elements", weight.elements);
    });
    write_series(json, diff);
    write_graph(json, diff, diff.graphs[0]);
    json.key("graphs").records(std::span(diff.graphs).subspan(1), [&](const GraphDiff& graph) {
      write_name(json.key("graph_a"), *diff.a, graph.a);
      write_name(json.key("graph_b"), *diff.b, graph.b);
      write_graph(json, diff, graph);
    });
  });
  return json.finish();
}

}  // namespace irlens
