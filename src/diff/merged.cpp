#include <algorithm>
#include <map>

#include "analysis/structure/value_text.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/operators.h"
#include "diff/shareable_diff.h"
#include "diff/wording.h"
#include "diff/wording/lowering.h"
#include "model/builder.h"
#include "model/dataflow.h"
#include "model/left_out.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/source_lines.h"

namespace irlens {
namespace {

// A shorter run of unchanged nodes is not worth folding.
constexpr std::size_t kMinFoldedRun = 4;

// What comes from the first model is copied as text, so that the result needs only the second.
class Merger {
 public:
  Merger(const Diff& diff, const Model& first)
      : diff_(diff), a_(first), builder_(*diff.b), partners_(a_.nodes().size(), NodeId::none) {}
  Model merge(bool is_redacted) &&;

 private:
  void mark_pairs(const GraphDiff& graph, const Operators& operators);
  void mark_new_bodies();
  void mark_ports(const GraphDiff& graph);
  std::vector<std::string> with_nodes_before(std::vector<std::string> lines,
                                             std::span<const NodeId> nodes) const;
  void mark(NodeId id, std::string_view change, const std::vector<std::string>& lines);
  ValueId value_for(ValueId id, const GraphDiff& graph);
  void add_removed(NodeId id, const GraphDiff& graph);
  Type copy(const Type& type);

  const Diff& diff_;
  const Model& a_;
  Builder builder_;
  std::vector<NodeId> partners_;
  std::map<ValueId, ValueId> values_;
};

Type Merger::copy(const Type& type) {
  std::vector<Dim> dims(type.dims.begin(), type.dims.end());
  for (Dim& dim : dims) dim.symbol = builder_.copy(dim.symbol);
  std::vector<Type> children;
  for (const Type& child : type.children) children.push_back(copy(child));
  return {type.kind,           type.element,           type.ranked, builder_.copy(type.spelling),
          builder_.copy(dims), builder_.copy(children)};
}

void Merger::mark(NodeId id, std::string_view change, const std::vector<std::string>& lines) {
  std::vector<AttributeValue> items{change};
  for (const std::string& line : lines) items.emplace_back(builder_.copy(line));
  builder_.extend(builder_[id].metadata, keys::kChange, List{builder_.copy(items)});
}

std::vector<std::string> Merger::with_nodes_before(std::vector<std::string> lines,
                                                   std::span<const NodeId> nodes) const {
  constexpr std::size_t kMostNodes = 16;
  const auto add = [&](const auto&... parts) { lines.push_back(concat(keys::kBefore, parts...)); };
  for (const NodeId id : nodes.first(std::min(nodes.size(), kMostNodes))) {
    const Node& node = a_[id];
    add(describe(a_, id));
    for (const Attribute& entry : node.attributes)
      add("    ", entry.name, " = ", value_text(a_, entry.value, kCompactValue));
    for (const ValueId result : node.outputs) {
      if (result != ValueId::none)
        add("    gives ", a_[result].name, ' ', to_string(a_[result].type));
    }
    if (node.scope != ScopeId::none && node.scope != ScopeId::root)
      add("    in ", a_[node.scope].path);
    if (const Frame* frame = source_frame(a_, node))
      add("    at ", file_and_line(*frame), frame->code.empty() ? "" : ": ", frame->code);
  }
  if (nodes.size() > kMostNodes) add("and ", nodes.size() - kMostNodes, " more");
  return lines;
}

// The body of a new fusion or call is as new as that is.
void Merger::mark_new_bodies() {
  std::vector<bool> is_settled(diff_.b->graphs().size());
  for (const GraphDiff& graph : diff_.graphs) {
    if (graph.a != GraphId::none && graph.b != GraphId::none) is_settled[row(graph.b)] = true;
  }
  std::vector<NodeId> pending;
  for (const NodeId id : node_ids(*diff_.b)) pending.push_back(id);
  while (!pending.empty()) {
    const Node owner = builder_[pending.back()];
    pending.pop_back();
    const std::string_view change = change_of(owner);
    for (const Subgraph& body : change.empty() ? std::span<const Subgraph>() : owner.subgraphs) {
      if (is_settled[row(body.graph)]) continue;
      is_settled[row(body.graph)] = true;
      for (const NodeId id : builder_[body.graph].nodes) {
        if (change_of(builder_[id]).empty()) mark(id, change, {std::string(keys::kInsideNewCall)});
        pending.push_back(id);
      }
    }
  }
}

// An input that only the first model has is added, so that there is something to show.
void Merger::mark_ports(const GraphDiff& graph) {
  std::map<std::string, ValueId, std::less<>> named;
  for (const bool inputs : {true, false}) {
    for (const Port& port : ports_of(*diff_.b, graph.b, inputs))
      named.emplace(concat(inputs ? "input " : "output ", printable((*diff_.b)[port.value].name)),
                    port.value);
  }
  std::vector<Port> inputs(builder_[graph.b].inputs.begin(), builder_[graph.b].inputs.end());
  for (const Difference& difference : graph.ports) {
    std::string_view name = difference.name;
    name = name.substr(0, name.find(", which has"));
    const auto found = named.find(name);
    const bool is_gone = found == named.end();
    const std::string_view kind = take_until(name, " ");
    if (is_gone && (kind != "input" || graph.is_lowered)) continue;
    const ValueId id =
        is_gone ? builder_.add(Value{
                      .name = builder_.copy(name), .kind = Value::Kind::input, .graph = graph.b})
                : found->second;
    if (is_gone) inputs.push_back({id});
    const std::vector<AttributeValue> lines{
        builder_.copy(concat(is_gone ? "removed " : "changed ", kind)),
        builder_.copy(concat(difference.a, " → ", difference.b))};
    if (list_items(builder_[id].metadata, keys::kChange).empty())
      builder_.extend(builder_[id].metadata, keys::kChange, List{builder_.copy(lines)});
  }
  builder_[graph.b].inputs = builder_.copy(inputs);
}

ValueId Merger::value_for(ValueId id, const GraphDiff& graph) {
  if (id == ValueId::none) return id;
  const auto [known, is_new] = values_.try_emplace(id);
  if (!is_new) return known->second;
  const Value& value = a_[id];
  if (value.producer != NodeId::none && partners_[row(value.producer)] != NodeId::none) {
    const auto own = a_[value.producer].outputs;
    const auto results = builder_[partners_[row(value.producer)]].outputs;
    const auto place = static_cast<std::size_t>(std::ranges::find(own, id) - own.begin());
    if (place < results.size() && results[place] != ValueId::none)
      return known->second = results[place];
  }
  for (const Port& port : builder_[graph.b].inputs) {
    if (value.kind == Value::Kind::input && builder_[port.value].name == value.name)
      return known->second = port.value;
  }
  // Another format may have other names for its inputs.
  if (graph.is_lowered && value.kind == Value::Kind::input) {
    const std::array ports{ports_of(a_, graph.a, true), ports_of(*diff_.b, graph.b, true)};
    if (const auto port = std::ranges::find(ports[0], id, &Port::value);
        port != ports[0].end() && ports[0].size() == ports[1].size())
      return known->second = ports[1][static_cast<std::size_t>(port - ports[0].begin())].value;
  }
  const bool is_removed =
      value.producer != NodeId::none && std::ranges::binary_search(graph.removed, value.producer);
  Value copied{.name = builder_.copy(value.name),
               .type = copy(value.type),
               .kind = value.kind,
               .graph = graph.b};
  if (value.kind == Value::Kind::result && !is_removed)
    copied.kind = value.tensor == TensorId::none ? Value::Kind::input : Value::Kind::weight;
  if (value.tensor != TensorId::none)
    copied.tensor = builder_.add(Tensor{copy(a_[value.tensor].type)},
                                 TensorData::absent("it is the first model's"));
  return known->second = builder_.add(copied);
}

void Merger::add_removed(NodeId id, const GraphDiff& graph) {
  const Node& node = a_[id];
  std::vector<Operand> operands;
  for (const Operand& operand : node.inputs)
    operands.push_back({value_for(operand.value, graph), builder_.copy(operand.name)});
  std::vector<ValueId> results;
  for (const ValueId result : node.outputs) results.push_back(value_for(result, graph));
  std::vector<Attribute> attributes;
  for (const Attribute& entry : node.attributes) {
    const std::string text = value_text(a_, entry.value, {});
    attributes.push_back({builder_.copy(entry.name), Verbatim{builder_.copy(text)}});
  }
  const NodeId added = builder_.add(Node{.name = builder_.copy(node.name),
                                         .op = builder_.copy(node.op),
                                         .domain = builder_.copy(node.domain),
                                         .graph = graph.b,
                                         .index = node.index,
                                         .inputs = builder_.copy(operands),
                                         .outputs = builder_.copy(results),
                                         .attributes = builder_.copy(attributes)});
  mark(added, "removed", with_nodes_before({}, {&id, 1}));
  for_each_user(a_, id, [&](NodeId user) {
    if (partners_[row(user)] == NodeId::none || a_[user].graph != node.graph || results.empty() ||
        results[0] == ValueId::none)
      return;
    Node& reader = builder_[partners_[row(user)]];
    std::vector<Operand> more(reader.inputs.begin(), reader.inputs.end());
    more.push_back({results[0], keys::kRemovedEdge});
    reader.inputs = builder_.copy(more);
  });
}

void Merger::mark_pairs(const GraphDiff& graph, const Operators& operators) {
  for (const Pair& pair : graph.pairs) {
    for (const NodeId id : pair.a)
      partners_[row(id)] = outermost_in(*diff_.b, graph.b, pair.b.back());
    if (pair.change == Pair::Change::same) continue;
    const auto converts = [&](NodeId id) {
      return diffing::only_converts(operators.kind((*diff_.b)[id]));
    };
    const bool has_helpers =
        graph.is_lowered && std::ranges::count_if(pair.b, converts) + 1 == std::ssize(pair.b);
    for (const NodeId id : pair.b) {
      if (has_helpers && converts(id)) {
        mark(id, "added", {});
      } else {
        mark(id, pair.is_propagated ? "retyped" : to_string(pair.change),
             with_nodes_before(change_lines(diff_, pair), pair.a));
      }
    }
    const GraphId inner = builder_[pair.b[0]].graph;
    if (inner != graph.b && find<bool>(builder_[inner].metadata, keys::kChange) == nullptr)
      builder_.extend(builder_[inner].metadata, keys::kChange, true);
  }
}

Model Merger::merge(bool is_redacted) && {
  const Operators operators(*diff_.b);
  for (const GraphDiff& graph : diff_.graphs) mark_pairs(graph, operators);
  for (const GraphDiff& graph : diff_.graphs) {
    if (graph.b == GraphId::none) continue;
    for (const NodeId id : graph.added) mark(id, "added", {});
    mark_ports(graph);
    for (const NodeId id : graph.removed) add_removed(id, graph);
    for (GraphId id = graph.b; !graph.is_same() && id != GraphId::none;) {
      builder_.extend(builder_[id].metadata, keys::kChange, true);
      id =
          builder_[id].parent == NodeId::none ? GraphId::none : builder_[builder_[id].parent].graph;
    }
  }
  mark_new_bodies();
  builder_.extend(builder_.info().metadata, keys::kChange, builder_.copy(diff_text(diff_)));
  if (is_redacted) builder_.extend(builder_.info().metadata, kRedactedChangesKey, true);
  return std::move(builder_).finish();
}

// Replaces the real modules with one for each run of unchanged nodes, so that a drawing folds it.
Model with_folded_runs(const Model& model) {
  std::vector<bool> is_near(model.nodes().size());
  for (const NodeId id : node_ids(model)) {
    const auto holds_change = [&](const Subgraph& inner) {
      return find<bool>(model[inner.graph].metadata, keys::kChange) != nullptr;
    };
    const std::string_view change = change_of(model[id]);
    if ((change.empty() || change == "retyped") &&
        std::ranges::none_of(model[id].subgraphs, holds_change))
      continue;
    is_near[row(id)] = true;
    for_each_producer(model, id, [&](NodeId near) { is_near[row(near)] = true; });
    for_each_user(model, id, [&](NodeId near) { is_near[row(near)] = true; });
  }
  Builder builder(model);
  std::vector<std::vector<NodeId>> runs(model.graphs().size());
  const auto close = [&](std::vector<NodeId>& run) {
    if (run.size() >= kMinFoldedRun) {
      const auto is_retyped = [&](NodeId id) { return !change_of(model[id]).empty(); };
      const ScopeId scope = builder.scope(
          ScopeId::root, concat(std::ranges::any_of(run, is_retyped) ? "new types" : "unchanged",
                                " from #", model[run[0]].index, " on"));
      for (const NodeId id : run) builder[id].scope = scope;
    }
    run.clear();
  };
  for (const NodeId id : dependency_order(model)) {
    if (model[id].scope != ScopeId::none && model[id].scope != ScopeId::root)
      builder.extend(builder[id].metadata, "module", model[model[id].scope].path);
    builder[id].scope = ScopeId::root;
    if (model[id].kind == Node::Kind::constant) continue;
    std::vector<NodeId>& run = runs[row(model[id].graph)];
    is_near[row(id)] ? close(run) : run.push_back(id);
  }
  std::ranges::for_each(runs, close);
  return std::move(builder).finish();
}

}  // namespace

// Drawing filters the model again, but cannot know which values the lines of changes quote. So
// those are filtered here.
Model merged(const Diff& diff, bool redact) {
  share::Filter filter(redact || is_redacted(*diff.b) ? share::Keep::structure
                                                      : share::Keep::few_numbers);
  const bool redacts = filter.redacts();
  const Model first = filter.model(*diff.a);
  const ShareableDiff shared = shareable_diff(diff, first, filter);
  return with_folded_runs(Merger(shared.diff, first).merge(redacts));
}

}  // namespace irlens
