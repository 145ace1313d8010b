#include "share/kept_tensors.h"

#include "dialects/structural_attributes.h"
#include "model/dataflow.h"
#include "model/storage.h"
#include "share/free_text.h"
#include "share/structure.h"

namespace irlens::share {
namespace {

// A tensor is structural if every value that holds it is.
std::vector<bool> structural_tensors(const Model& model, const Operators& operators) {
  const std::vector<bool> values = structural_values(model, operators);
  std::vector<bool> tensors(model.tensors().size());
  for (const bool is_structural : {true, false}) {
    for (const ValueId id : value_ids(model)) {
      if (model[id].tensor != TensorId::none && values[row(id)] == is_structural)
        tensors[row(model[id].tensor)] = is_structural;
    }
  }
  return tensors;
}

bool is_kept_for_its_size(const Type& type, Keep keep) {
  return keep != Keep::structure &&
         (is_scalar_or_shape(type) ||
          (keep == Keep::few_numbers && type.element_count().value_or(UINT64_MAX) <= kFewNumbers));
}

}  // namespace

std::vector<bool> kept_tensors(const Model& model, const Operators& operators, Keep keep) {
  std::vector<bool> kept(model.tensors().size(), true);
  if (keep == Keep::weights || kept.empty()) return kept;
  // Finding the structural tensors takes a walk over the graph, so it is done only if the sizes do
  // not decide.
  std::vector<bool> structural;
  const auto is_structural = [&](TensorId id) {
    if (!holds_integers(model[id].type)) return false;
    if (structural.empty()) structural = structural_tensors(model, operators);
    return static_cast<bool>(structural[row(id)]);
  };
  const IdRange<TensorId> ids(kept.size());
  for (const TensorId id : ids) {
    kept[row(id)] = is_in_memory(model, id) && model[id].sparse_values == TensorId::none &&
                    (is_kept_for_its_size(model[id].type, keep) || is_structural(id));
  }
  for (const Node& node : model.nodes()) {
    if (!keeps_weights_in_attributes(node)) continue;
    for (const Attribute& attribute : node.attributes) {
      if (const auto* tensor = attribute.value.as<TensorId>()) kept[row(*tensor)] = false;
    }
  }
  for (const Tensor& tensor : model.tensors()) {
    if (tensor.sparse_values != TensorId::none)
      kept[row(tensor.sparse_values)] = kept[row(tensor.sparse_indices)] = false;
  }
  return kept;
}

}  // namespace irlens::share
