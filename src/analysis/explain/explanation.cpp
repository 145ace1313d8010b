#include "analysis/explain/explanation.h"

#include <algorithm>

#include "analysis/delegation/delegation.h"
#include "base/fail.h"
#include "base/overloaded.h"
#include "base/strings.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/source_lines.h"
#include "model/stages.h"
#include "model/storage.h"

namespace irlens {
namespace {

using Argument = Explanation::Argument;

// Indexed by Node::Kind.
constexpr std::string_view kNodeKinds[] = {"operation", "constant", "alias", "delegate call"};

// Consecutive operands with the same name are the items of one list argument.
std::vector<Argument> operand_arguments(const Node& node) {
  std::vector<Argument> arguments;
  for (std::size_t position = 0; const Operand& operand : node.inputs) {
    if (operand.name.empty() || arguments.empty() || arguments.back().name != operand.name)
      arguments.push_back({operand.name.empty() ? concat(position) : std::string(operand.name)});
    arguments.back().values.push_back(operand.value);
    ++position;
  }
  return arguments;
}

// Splits operands and attributes into positional and keyword arguments, as the call was written.
void split_arguments(Explanation& explanation, const Node& node, Attributes call) {
  std::vector<Argument>& arguments = explanation.arguments = operand_arguments(node);
  std::vector<Argument>& keywords = explanation.keywords;
  if (explanation.is_python_call) std::swap(arguments, keywords);
  for (const Attribute& attribute : node.attributes) {
    const auto mixed = std::ranges::find(keywords, attribute.name, &Argument::name);
    if (mixed == keywords.end() || mixed->literal) {
      keywords.push_back({std::string(attribute.name), {}, attribute.value});
    } else {
      mixed->literal = attribute.value;
    }
  }
  for (const AttributeValue& item : list_items(call, keys::kCallPositional)) {
    const auto* name = item.as<std::string_view>();
    const auto found =
        name == nullptr ? keywords.end() : std::ranges::find(keywords, *name, &Argument::name);
    if (found == keywords.end()) continue;
    arguments.push_back(std::move(*found));
    keywords.erase(found);
  }
  if (!node.captures.empty())
    arguments.push_back({"captures", {node.captures.begin(), node.captures.end()}});
}

// Copies the metadata that no other member shows. Returns the description of the FX call, if there
// is one.
Attributes take_metadata(Explanation& explanation, Attributes metadata) {
  Attributes call;
  for (const Attribute& entry : metadata) {
    if (const Map* map = entry.value.as<Map>(); map != nullptr && entry.name == keys::kCall) {
      call = map->entries;
      explanation.is_python_call = true;
    } else if (entry.name != keys::kFailureSite && entry.name != keys::kTraced &&
               entry.name != keys::kChange && entry.name != kHistoryKey &&
               (entry.name != "stack_trace" || explanation.trace.empty())) {
      explanation.metadata.push_back(entry);
    }
  }
  if (const auto* kind = find<std::string_view>(call, keys::kCallKind)) explanation.kind = *kind;
  if (const auto* target = find<std::string_view>(call, keys::kCallTarget))
    explanation.target = *target;
  return call;
}

void explain_node(Explanation& explanation, const Model& model, NodeId id) {
  const Node& node = *(explanation.node = &model[id]);
  explanation.graph = node.graph;
  explanation.kind = node.is_implied ? "implied" : kNodeKinds[row(node.kind)];
  explanation.name = node.name;
  explanation.target = qualified_op(node);
  explanation.results.assign(node.outputs.begin(), node.outputs.end());
  explanation.placement = node.placement;
  if (node.scope != ScopeId::none) explanation.scope = &model[node.scope];
  if (node.trace != TraceId::none) explanation.trace = model[node.trace];
  explanation.source = source_frame(model, node);
  split_arguments(explanation, node, take_metadata(explanation, node.metadata));
  for (const std::uint32_t position : Storage::diagnostics_of(model, id))
    explanation.warnings.emplace_back(model.diagnostics()[position].message);
}

void explain_value(Explanation& explanation, const Model& model, ValueId id) {
  const Value& value = model[id];
  explanation.graph = value.graph;
  explanation.kind = to_string(value.kind);
  explanation.name = value.name;
  explanation.results = {id};
  take_metadata(explanation, value.metadata);
}

void explain_outputs(Explanation& explanation, const Model& model, GraphId id) {
  explanation.graph = id;
  explanation.kind = explanation.name = "output";
  for (const Port& port : model[id].outputs)
    explanation.arguments.push_back({concat(explanation.arguments.size()), {port.value}});
  take_metadata(explanation, model[id].metadata);
}

void sort_unique(std::vector<NodeId>& nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
}

}  // namespace

Explanation::Explanation(const Model& model, Subject subject) {
  const auto check = [](auto id, std::size_t rows) {
    if (row(id) >= rows) fail("the model has no such node, value or graph");
    return id;
  };
  std::visit(
      Overloaded{
          [&](NodeId id) { explain_node(*this, model, check(id, model.nodes().size())); },
          [&](ValueId id) { explain_value(*this, model, check(id, model.values().size())); },
          [&](GraphId id) { explain_outputs(*this, model, check(id, model.graphs().size())); },
      },
      subject);
  users = users_of(model, results);
  is_output = std::ranges::any_of(
      results, [&](ValueId id) { return id != ValueId::none && Storage::is_returned(model, id); });
  placement = placement_of(model, graph, placement);
  if (node != nullptr && placement == nullptr) rejection = rejection_reason(*node);
}

std::vector<NodeId> users_of(const Model& model, std::span<const ValueId> values) {
  std::vector<NodeId> users;
  for (const ValueId id : values) {
    if (id != ValueId::none)
      users.insert(users.end(), model.users(id).begin(), model.users(id).end());
  }
  sort_unique(users);
  return users;
}

const Placement* placement_of(const Model& model, GraphId graph, const Placement* own) {
  for (NodeId owner = model[graph].parent; owner != NodeId::none;
       owner = model[model[owner].graph].parent) {
    if (model[owner].kind == Node::Kind::delegate_call && (own == nullptr || own->backend.empty()))
      own = model[owner].placement;
  }
  return own;
}

std::vector<NodeId> nodes_at(const Model& model, Subject subject) {
  std::vector<NodeId> nodes;
  std::visit(Overloaded{
                 [&](NodeId id) { nodes = {id}; },
                 [&](ValueId id) { nodes.assign(model.users(id).begin(), model.users(id).end()); },
                 [&](GraphId id) {
                   for (const Port& port : model[id].outputs)
                     nodes.push_back(model[port.value].producer);
                 },
             },
             subject);
  std::erase(nodes, NodeId::none);
  sort_unique(nodes);
  return nodes;
}

}  // namespace irlens
