#include "analysis/select/operator_uses.h"

#include <algorithm>

#include "base/strings.h"
#include "dialects/operator_names.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"
#include "model/names.h"

namespace irlens {

void OperatorUses::add_named(std::string_view name, std::string spelling, NodeId node,
                             bool is_free) {
  std::string key;
  append(key, name, '\n', spelling);
  const auto [entry, is_new] = by_spelling_.try_emplace(std::move(key));
  if (is_new) {
    const std::string_view known_as = name.empty() ? spelling : name;
    OperatorUse& use = uses_[operator_key(known_as)];
    if (use.name.empty()) use.name = functional_name(known_as);
    use.spellings.push_back(std::move(spelling));
    entry->second = &use;
  }
  (is_free ? entry->second->free_nodes : entry->second->nodes).push_back(node);
  if (!is_free) ++count_;
}

void OperatorUses::add(const Model& model, NodeId id, bool is_free) {
  const Node& node = model[id];
  // A .pte has no instruction for a view or a branch, so each is named after the operator that it
  // was before lowering.
  std::string_view name;
  if (node.is_implied && node.op == "view") name = "aten.view_copy.default";
  if (node.is_implied && node.op == "cond") name = "higher_order.cond";
  add_named(name, qualified_op(node), id, is_free);
}

bool OperatorUses::add_edge_origins(const Model& model, NodeId call) {
  std::map<std::string_view, NodeId> made_from;
  for (const Subgraph& subgraph : model[call].subgraphs) {
    for (const NodeId id : model[subgraph.graph].nodes) {
      for (const Origin& origin : model[id].origins) made_from.emplace(origin.name, id);
    }
  }
  bool has_any = false;
  for (const Origin& origin : model[call].origins) {
    if (origin.stage != "edge") continue;
    add_named({}, std::string(origin.op), made_from.emplace(origin.name, call).first->second,
              origin.op.starts_with("higher_order."));
    has_any = true;
  }
  return has_any;
}

// As in `auto_functionalized(torch.ops.mylib.update.default, ...)` and `with_effects`.
void OperatorUses::add_wrapped(const Model& model, NodeId id) {
  if (!model[id].op.starts_with("higher_order.")) return;
  for (const Attribute& attribute : model[id].attributes) {
    const auto* argument = attribute.value.as<Verbatim>();
    if (argument == nullptr) continue;
    const std::string_view name = without_wrapping(argument->text);
    if (std::ranges::count(name, '.') == 2 && name.find_first_of(" (") == std::string_view::npos)
      add_named({}, std::string(name), id, false);
  }
}

std::vector<const OperatorUse*> OperatorUses::sorted() const {
  std::vector<const OperatorUse*> uses;
  uses.reserve(uses_.size());
  for (const auto& [key, use] : uses_) uses.push_back(&use);
  std::ranges::sort(uses, {}, &OperatorUse::name);
  return uses;
}

OperatorUses all_operators(const Model& model) {
  OperatorUses uses;
  const std::vector<bool> in_view = graphs_in_view(model);
  for (const NodeId id : node_ids(model)) {
    const Node& node = model[id];
    if (!in_view[row(node.graph)]) continue;
    uses.add(model, id);
    uses.add_wrapped(model, id);
    if (node.kind == Node::Kind::delegate_call &&
        std::ranges::count(node.subgraphs, keys::kAbsorbed, &Subgraph::name) == 0)
      uses.add_edge_origins(model, id);
  }
  return uses;
}

}  // namespace irlens
