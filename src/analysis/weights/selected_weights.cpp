#include "analysis/weights/selected_weights.h"

#include <algorithm>

#include "model/dataflow.h"
#include "model/entry_graphs.h"

namespace irlens {

std::vector<ValueId> selected_weights(const Model& model, const Selection& selection) {
  const std::vector<ValueId> constants = constant_sources(model);
  std::vector<bool> is_wanted(model.values().size(), selection.is_everything());
  const auto want = [&](ValueId value) {
    if (value != ValueId::none && constants[row(value)] != ValueId::none)
      is_wanted[row(constants[row(value)])] = true;
  };
  for (const NodeId id : node_ids(model)) {
    if (!selection.contains(id)) continue;
    for_each_input(model[id], want);
    std::ranges::for_each(model[id].outputs, want);
  }
  const std::vector<bool> in_view = graphs_in_view(model);
  std::vector<ValueId> weights;
  for (const ValueId id : value_ids(model)) {
    if (model[id].tensor != TensorId::none && is_wanted[row(id)] && in_view[row(model[id].graph)])
      weights.push_back(id);
  }
  return weights;
}

}  // namespace irlens
