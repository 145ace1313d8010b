#include "analysis/memory/written_values.h"

#include <map>

#include "dialects/result_storage.h"
#include "model/dataflow.h"

namespace irlens {
namespace {

std::vector<ValueId> write_back_targets(const Model& model) {
  std::vector<ValueId> targets(model.values().size(), ValueId::none);
  std::map<std::pair<GraphId, std::string_view>, ValueId> named;
  for (const ValueId id : value_ids(model)) {
    const auto* target = find<Reference>(model[id].metadata, "written_to");
    if (target == nullptr) continue;
    if (named.empty()) {
      for (const ValueId other : value_ids(model))
        named.try_emplace({model[other].graph, model[other].name}, other);
    }
    if (const auto found = named.find({model[id].graph, target->name}); found != named.end())
      targets[row(id)] = found->second;
  }
  return targets;
}

}  // namespace

WrittenValues::WrittenValues(const Model& model, const Operators& operators)
    : is_written(model.values().size()), target(write_back_targets(model)) {
  const auto mark = [&](ValueId id) {
    if (id != ValueId::none) is_written[row(id)] = true;
  };
  for (const ValueId id : target) mark(id);
  const std::vector<NodeId> order = dependency_order(model);
  for (std::size_t place = order.size(); place-- > 0;) {
    const Node& node = model[order[place]];
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (operators.writes(node, i)) mark(node.inputs[i].value);
    }
    std::vector<ResultStorage> storage;
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] == ValueId::none || !is_written[row(node.outputs[i])]) continue;
      if (storage.empty()) storage = result_storage(model, operators, node);
      const bool is_shared = storage[i].kind == ResultStorage::Kind::view ||
                             storage[i].kind == ResultStorage::Kind::view_or_copy;
      if (is_shared && storage[i].operand < node.inputs.size())
        mark(node.inputs[storage[i].operand].value);
    }
  }
}

}  // namespace irlens
