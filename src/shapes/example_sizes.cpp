#include "shapes/example_sizes.h"

#include <algorithm>

#include "model/dataflow.h"

namespace irlens::shapes {
namespace {

bool is_fixed(const Type& type) { return std::ranges::all_of(type.dims, &Dim::is_static); }

}  // namespace

ExampleSizes::ExampleSizes(const Model& model, const InputSizes& inputs)
    : model_(model), inputs_(inputs), follows_resizing_(model.values().size()) {
  std::vector<ValueId> pending;
  const auto reach = [&](ValueId id) {
    if (id == ValueId::none || follows_resizing_[row(id)]) return;
    follows_resizing_[row(id)] = true;
    pending.push_back(id);
  };
  for (const GraphId entry : model.entry_graphs()) {
    for (const Port& port : model[entry].inputs) {
      if (!is_fixed(model[port.value].type) || (inputs.overrides_file() && inputs.is_given(port)))
        reach(port.value);
    }
  }
  std::vector<bool> is_visited(model.nodes().size());
  while (!pending.empty()) {
    const ValueId next = pending.back();
    pending.pop_back();
    for (const NodeId user : model.users(next)) {
      if (is_visited[row(user)]) continue;
      is_visited[row(user)] = true;
      for (const ValueId result : model[user].outputs) reach(result);
      for (const Subgraph& inner : model[user].subgraphs) {
        for (const Port& port : model[inner.graph].inputs) reach(port.value);
      }
    }
  }
}

bool ExampleSizes::follows_resizing(const Value& value) const {
  return follows_resizing_[static_cast<std::size_t>(&value - model_.values().data())];
}

Type ExampleSizes::trusted(const Value& value) {
  Type type = value.type;
  if (!follows_resizing(value)) return type;
  // Without any mark, the converter may not have known that the tensor changes.
  const bool is_marked = !is_fixed(type) && !inputs_.overrides_file();
  dims_.clear();
  for (const Dim& dim : type.dims) dims_.push_back(is_marked && dim.size != 1 ? dim : Dim());
  type.dims = dims_;
  return type;
}

void ExampleSizes::complete(dialects::Inferred& inferred, const Value& value) {
  const Type stated = trusted(value);
  inferred.kind = stated.kind;
  inferred.element = stated.element;
  if (!stated.ranked || (stated.dims.empty() && follows_resizing(value))) return;
  if (!inferred.is_ranked) inferred.dims.assign(stated.dims.size(), {});
  inferred.is_ranked = true;
  if (inferred.dims.size() != stated.dims.size()) return;
  for (std::size_t i = 0; i < stated.dims.size(); ++i) {
    if (!inferred.dims[i].is_known() && stated.dims[i].is_static())
      inferred.dims[i] = stated.dims[i].size;
  }
}

bool has_dynamic_input(const Model& model) {
  return std::ranges::any_of(model.entry_graphs(), [&](GraphId entry) {
    return std::ranges::any_of(model[entry].inputs,
                               [&](const Port& port) { return !is_fixed(model[port.value].type); });
  });
}

}  // namespace irlens::shapes
