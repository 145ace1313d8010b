#include "diff/shareable_diff.h"

#include <algorithm>
#include <map>

#include "diff/facts.h"
#include "diff/wording/differences.h"

// A value may be quoted only if it is still there after filtering. So the filtered models are
// compared too, and each difference takes its values from there or has them withheld.
namespace irlens {
namespace {

using diffing::Facts;
using diffing::facts_of;
using Differences = std::vector<Difference>;

bool quotes_no_value(const Difference& difference) {
  using enum Difference::Kind;
  return difference.kind == op || difference.kind == placement || difference.kind == order ||
         difference.kind == weight;
}

bool quotes_values(const GraphDiff& graph) {
  const auto quote = [](const Differences& all) {
    return !std::ranges::all_of(all, quotes_no_value);
  };
  return quote(graph.ports) || quote(graph.settings) ||
         std::ranges::any_of(graph.pairs, quote, &Pair::differences);
}

// Even the distance between two tensors says something about their values, so redacting drops it.
Facts without_values(Facts facts, bool redacts) {
  if (redacts || !facts.largest_error()) facts.deviation.reset();
  for (const int side : {0, 1}) {
    if (!facts.is_absent(side)) facts.states[side] = diffing::Withheld{};
  }
  facts.only_element_type = false;
  if (facts.kind == Difference::Kind::weight) facts.kind = Difference::Kind::constant;
  return facts;
}

// `filtered` has the differences that the filtered models show in the same place.
void keep_shareable(const Diff& whole, Differences& differences, Differences filtered,
                    bool redacts) {
  for (Difference& difference : differences) {
    const Facts& facts = facts_of(difference);
    if (quotes_no_value(difference) && !(redacts && facts.deviation)) continue;
    const auto twin = std::ranges::find_if(filtered, [&](const Difference& other) {
      return other.kind == facts.kind && facts_of(other).subject == facts.subject;
    });
    if (twin != filtered.end()) {
      difference = *twin;
      filtered.erase(twin);
    } else {
      difference = diffing::as_difference(without_values(facts, redacts));
      diffing::put_into_words(difference, *whole.a, *whole.b);
    }
  }
}

}  // namespace

ShareableDiff shareable_diff(const Diff& whole, const Model& filtered_first,
                             share::Filter& filter) {
  ShareableDiff shared{whole};
  Diff filtered;
  if (std::ranges::any_of(whole.graphs, quotes_values)) {
    const Model& second = shared.filtered_second.emplace(filter.model(*whole.b));
    filtered = diff(filtered_first, second, {.ignore_weights = true});
  }
  std::map<std::pair<GraphId, GraphId>, const GraphDiff*> graphs;
  std::map<std::pair<NodeId, NodeId>, const Pair*> pairs;
  for (const GraphDiff& graph : filtered.graphs) {
    graphs[{graph.a, graph.b}] = &graph;
    for (const Pair& pair : graph.pairs) {
      if (!pair.differences.empty()) pairs[{pair.a[0], pair.b[0]}] = &pair;
    }
  }
  const bool redacts = filter.redacts();
  if (redacts) shared.diff.weights.clear();
  for (GraphDiff& graph : shared.diff.graphs) {
    const auto twin = graphs.find({graph.a, graph.b});
    const bool has_twin = twin != graphs.end();
    keep_shareable(whole, graph.ports, has_twin ? twin->second->ports : Differences(), redacts);
    keep_shareable(whole, graph.settings, has_twin ? twin->second->settings : Differences(),
                   redacts);
    for (Pair& pair : graph.pairs) {
      const auto found = pairs.find({pair.a[0], pair.b[0]});
      keep_shareable(whole, pair.differences,
                     found == pairs.end() ? Differences() : found->second->differences, redacts);
    }
  }
  return shared;
}

}  // namespace irlens
