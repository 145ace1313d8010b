// Names the groups that were found, and makes them the modules of their nodes.

#include "analysis/discovery/discover.h"

#include <algorithm>
#include <map>

#include "analysis/discovery/groups.h"
#include "analysis/structure/effective_scopes.h"
#include "base/strings.h"
#include "model/builder.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/names.h"

namespace irlens {
namespace discovery {
namespace {

// A smaller graph is read as it is.
constexpr std::size_t kLeastNodes = 48;

// The module that at least three quarters of the nodes lie in directly, or `none`.
ScopeId only_module_of(std::span<const NodeId> nodes, const std::vector<ScopeId>& scopes) {
  std::map<ScopeId, std::size_t> counts;
  for (const NodeId id : nodes) ++counts[scopes[row(id)]];
  const auto commonest =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return nodes.size() >= kLeastNodes && 4 * commonest->second >= 3 * nodes.size() ? commonest->first
                                                                                  : ScopeId::none;
}

// What is known of a group and all inside it.
struct Summary {
  void add_operator(std::string_view op, std::size_t rank);
  void add_weight(std::string_view name);
  void add(const Summary& inner);

  std::vector<std::pair<std::size_t, std::string_view>> operators;  // The two that name it.
  std::optional<std::string_view> prefix;                           // Of its weights' names.
};

void Summary::add_operator(std::string_view op, std::size_t rank) {
  const auto known =
      std::ranges::find(operators, op, [](const auto& entry) { return entry.second; });
  if (known != operators.end()) known->first = std::min(known->first, rank);
  if (known == operators.end()) operators.emplace_back(rank, op);
  std::ranges::sort(operators);
  operators.resize(std::min<std::size_t>(operators.size(), 2));
}

// `name` ends in a separator.
void Summary::add_weight(std::string_view name) {
  if (prefix)
    name = name.substr(
        0, static_cast<std::size_t>(std::ranges::mismatch(name, *prefix).in1 - name.begin()));
  prefix = name.substr(0, name.find_last_of("./") + 1);
}

void Summary::add(const Summary& inner) {
  for (const auto& [rank, op] : inner.operators) add_operator(op, rank);
  if (inner.prefix) add_weight(*inner.prefix);
}

// `layer1.0.conv1.` for `layer1.0.conv1.weight`. Empty for a name such as `onnx::MatMul_12`.
std::string_view module_in_name(const Value& weight) {
  std::string_view name = weight.name;
  if (const auto* role = find<std::string_view>(weight.metadata, keys::kRole);
      role != nullptr && role->starts_with("parameter "))
    name = role->substr(role->find(' ') + 1);
  return name.starts_with('/') || name.starts_with('%')
             ? ""
             : name.substr(0, name.find_last_of("./") + 1);
}

std::vector<Summary> summaries_of(const Model& model, const FlowReader& reader,
                                  const MainFlow& flow, const std::vector<Group>& groups) {
  std::vector<Summary> summaries(groups.size());
  for (std::size_t group = groups.size(); group-- > 1;) {
    for (const Index index : groups[group].steps) {
      const Step& step = flow.steps[index];
      if (step.node == NodeId::none) continue;
      const std::size_t importance = step.contents.products > 0     ? 0
                                     : step.contents.signature != 0 ? 1
                                                                    : 2;
      summaries[group].add_operator(bare_op(model[step.node].op),
                                    importance * flow.steps.size() + index);
      for (const Operand& operand : model[step.node].inputs) {
        const ValueId weight = reader.weight_behind(operand.value);
        if (weight == ValueId::none || is_scalar_or_shape(model[weight].type)) continue;
        if (const std::string_view name = module_in_name(model[weight]); !name.empty())
          summaries[group].add_weight(name);
      }
    }
    summaries[groups[group].parent].add(summaries[group]);
  }
  return summaries;
}

// Siblings of one name are numbered, also across the graphs that lie in one module.
using NameCounts = std::map<std::pair<ScopeId, std::string>, std::size_t>;

void add_scopes(Builder& builder, FlowReader& reader, const Model& model, GraphId graph,
                ScopeId outer, NameCounts& taken) {
  const MainFlow flow = reader.flow_of(graph);
  const std::vector<Group> groups = find_groups(model, reader.operators(), flow);
  const std::vector<Summary> summaries = summaries_of(model, reader, flow, groups);
  std::vector<std::string> names(groups.size());
  std::map<std::pair<Index, std::string_view>, std::size_t> namesakes;
  for (std::size_t group = 1; group < groups.size(); ++group) {
    names[group] = groups[group].what;
    if (names[group].empty() && groups[group].exit != kNone &&
        !summaries[group].operators.empty()) {
      const std::string_view exit = bare_op(model[flow.steps[groups[group].exit].node].op);
      if (exit != summaries[group].operators[0].second)
        names[group] = concat(summaries[group].operators[0].second, '+', exit);
    }
    if (names[group].empty())
      append_joined(names[group], summaries[group].operators, "+",
                    [&](const auto& entry) { names[group] += entry.second; });
    if (names[group].empty()) names[group] = "group";
    ++namesakes[{groups[group].parent, names[group]}];
  }
  std::vector<ScopeId> scopes(groups.size(), outer);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (const Group& own = groups[group]; group > 0) {
      const std::size_t number = taken[{scopes[own.parent], names[group]}]++;
      const bool is_numbered = number > 0 || namesakes[{own.parent, names[group]}] > 1;
      std::string_view hint = summaries[group].prefix.value_or("");
      hint.remove_suffix(hint.empty() ? 0 : 1);
      const std::size_t known = builder.model().scopes().size();
      scopes[group] = builder.scope(
          scopes[own.parent], is_numbered ? concat(names[group], '.', number) : names[group], hint);
      if (row(scopes[group]) == known) builder[scopes[group]].pattern = own.pattern;
    }
    for (const Index step : groups[group].steps) {
      const NodeId id = flow.steps[step].node;
      if (id == NodeId::none) continue;
      // The few modules that the file does name go inside the groups, or they would cut those up.
      const ScopeId named = model[id].scope;
      const bool has_own =
          named != ScopeId::none && common_scope(model, named, outer) == outer && named != outer;
      builder[id].scope =
          !has_own ? scopes[group]
                   : builder.scope(scopes[group],
                                   relative_scope_name(model[outer].path, model[named].path),
                                   model[named].class_name);
    }
  }
}

}  // namespace
}  // namespace discovery

std::optional<Model> with_discovered_modules(const Model& model) {
  using namespace discovery;
  const auto is_large = [](const Graph& graph) { return graph.nodes.size() >= kLeastNodes; };
  if (std::ranges::none_of(model.graphs(), is_large) ||
      std::ranges::any_of(model.scopes(), &Scope::is_discovered))
    return {};
  const std::vector<ScopeId> scopes = effective_scopes(model);
  std::optional<FlowReader> reader;
  std::optional<Builder> builder;
  NameCounts taken;
  for (const GraphId graph : graph_ids(model)) {
    if (!is_large(model[graph])) continue;
    const ScopeId outer = only_module_of(model[graph].nodes, scopes);
    if (outer == ScopeId::none) continue;
    if (!reader) reader.emplace(model);
    if (reader->main_nodes(graph).size() < kLeastNodes) continue;
    if (!builder) builder.emplace(model);
    // Constants and plumbing then take the group of their users.
    for (const NodeId id : model[graph].nodes) {
      (*builder)[id].scope = ScopeId::none;
    }
    add_scopes(*builder, *reader, model, graph, outer, taken);
  }
  return builder ? std::optional(std::move(*builder).finish_types()) : std::nullopt;
}

}  // namespace irlens
