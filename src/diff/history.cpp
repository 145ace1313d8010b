#include "diff/history.h"

#include <algorithm>
#include <optional>

#include "base/strings.h"
#include "dialects/operators.h"
#include "diff/wording.h"
#include "diff/wording/lowering.h"
#include "irlens/error.h"
#include "model/builder.h"
#include "model/names.h"

namespace irlens {
namespace {

struct Event {
  std::string stage;
  std::string node;
  std::string change;
};

// What one pass did to a node, seen from the side that it is on.
struct Fate {
  NodeId next = NodeId::none;  // On the other side.
  std::vector<std::string> changes;
  bool is_remade = false;  // It is no longer the same operator.
  bool is_guess = false;
};

// Among these nodes and those inside them, the one that is most like `original`.
NodeId likeliest(const Model& model, const std::vector<NodeId>& nodes, const Node& original) {
  std::vector<NodeId> all = nodes;
  for (const NodeId id : nodes) {
    for (const Subgraph& inner : model[id].subgraphs)
      all.insert(all.end(), model[inner.graph].nodes.begin(), model[inner.graph].nodes.end());
  }
  const Operators operators(model);
  const auto stem = [](std::string_view name) { return name.substr(0, name.find('.')); };
  const auto likeness = [&](NodeId id) {
    const Node& node = model[id];
    const bool is_same_op = node.op == original.op;
    return std::tuple(
        is_same_op && node.name == original.name,
        is_same_op && stem(node.name) == stem(original.name), is_same_op,
        node.graph == model[nodes[0]].graph, does_the_work(operators.likely_kind(node)),
        !diffing::only_converts(operators.likely_kind(node)) && node.kind != Node::Kind::constant,
        id);
  };
  return *std::ranges::max_element(all, {}, likeness);
}

Fate fate_of(const Diff& found, int side, NodeId id) {
  const Model& own = side == 0 ? *found.a : *found.b;
  const Model& other = side == 0 ? *found.b : *found.a;
  // A node inside a new fusion is paired through that.
  for (NodeId outer = id; outer != NodeId::none; outer = own[own[outer].graph].parent) {
    for (const GraphDiff& graph : found.graphs) {
      const auto pair = std::ranges::find_if(graph.pairs, [&](const Pair& each) {
        return std::ranges::binary_search(side == 0 ? each.a : each.b, outer);
      });
      if (std::ranges::binary_search(side == 0 ? graph.removed : graph.added, outer))
        return {.changes = {side == 1 ? "made it"
                            : std::ranges::binary_search(graph.folded, outer)
                                ? "folded it into a constant"
                                : "removed it"}};
      if (pair == graph.pairs.end()) continue;
      Fate fate{likeliest(other, side == 0 ? pair->b : pair->a, own[id])};
      fate.is_remade = other[fate.next].op != own[id].op;
      fate.is_guess = pair->is_guess;
      Diff only{found.a,
                found.b,
                found.options,
                {GraphDiff{
                    .a = graph.a, .b = graph.b, .pairs = {*pair}, .is_lowered = graph.is_lowered}}};
      if (pair->change != Pair::Change::same) fate.changes = summary_lines(only, false);
      return fate;
    }
  }
  return {.changes = {side == 1 ? "made it" : "removed it"}};
}

// Goes from `start` to the first stage of its group, or to the last.
std::vector<Event> follow(Stages& stages, std::size_t start, NodeId id, bool goes_back) {
  std::vector<Event> events;
  auto here = stages[start];
  std::size_t at = start;
  for (std::size_t next = start; goes_back ? next-- > 0 : ++next < stages.size();) {
    if (stages.group(next) != stages.group(start)) break;
    std::shared_ptr<const Model> there;
    try {
      there = stages[next];
      require_whole(*there);
    } catch (const Error& error) {
      events.push_back({std::string(stages.label(next)),
                        {},
                        concat("is damaged, and left out: ", error.what())});
      continue;
    }
    const Diff found = goes_back ? diff(*there, *here, {.ignore_weights = true})
                                 : diff(*here, *there, {.ignore_weights = true});
    const Fate fate = fate_of(found, goes_back ? 1 : 0, id);
    const bool skips_a_stage = std::max(at, next) - std::min(at, next) > 1;
    const std::string label =
        skips_a_stage ? concat(stages.label(std::max(at, next)), ", or the damaged stage before it")
                      : stages.cause(std::max(at, next));
    const bool is_gone = fate.next == NodeId::none;
    std::string change = join(fate.changes, "; ");
    if (goes_back && fate.is_remade)
      change = concat("made it from ", describe(*there, fate.next), ": ", change);
    if (fate.is_guess && change.find("a guess") == std::string::npos)
      append(change, change.empty() ? "the pairing is a guess" : " (a guess)");
    if (!change.empty())
      events.push_back({label,
                        goes_back ? describe(*here, id)
                        : is_gone ? ""
                                  : describe(*there, fate.next),
                        std::move(change)});
    if (is_gone) return events;
    here = std::move(there);
    id = fate.next;
    at = next;
  }
  if (goes_back)
    events.push_back(
        {std::string(stages.label(at)), describe(*here, id), "is there from the start"});
  return events;
}

}  // namespace

Model with_history(Stages& stages, std::size_t stage, NodeId node) {
  std::vector<Event> events = follow(stages, stage, node, true);
  std::ranges::reverse(events);
  std::ranges::move(follow(stages, stage, node, false), std::back_inserter(events));
  Builder builder(*stages[stage]);
  std::vector<AttributeValue> items;
  items.reserve(events.size());
  for (const Event& event : events) {
    const std::vector<Attribute> fields{{"stage", builder.copy(event.stage)},
                                        {"node", builder.copy(event.node)},
                                        {"change", builder.copy(event.change)}};
    items.emplace_back(Map{builder.copy(fields)});
  }
  builder.extend(builder[node].metadata, kHistoryKey, List{builder.copy(items)});
  return std::move(builder).finish_types();
}

}  // namespace irlens
