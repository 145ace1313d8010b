#include "analysis/structure/shape_arithmetic.h"

#include <algorithm>

#include "dialects/operators.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/storage.h"

namespace irlens {
namespace {

bool is_float_tensor(const Type& type) {
  return traits(type.element).encoding == Encoding::floating && !type.dims.empty();
}

}  // namespace

std::vector<bool> shape_arithmetic(const Model& model) {
  const std::vector<ValueId> constants = constant_sources(model);
  const std::vector<bool> is_output = graph_outputs(model);
  std::vector<bool> found(model.nodes().size());
  const Operators operators(model);
  bool has_any = false;
  for (const NodeId id : dependency_order(model)) {
    const Node& node = model[id];
    const auto is_data = [&](ValueId result) {
      return result != ValueId::none &&
             (is_output[row(result)] || constants[row(result)] != ValueId::none ||
              is_float_tensor(model[result].type));
    };
    if (node.inputs.empty() || !node.subgraphs.empty() ||
        std::ranges::any_of(node.outputs, is_data))
      continue;
    bool reads_data = false;
    for_each_input(node, [&](ValueId input) {
      const NodeId producer = model[input].producer;
      const ValueId constant = constants[row(input)];
      reads_data = reads_data || (constant != ValueId::none
                                      ? !is_scalar_or_shape(model[model[constant].tensor].type)
                                      : producer == NodeId::none || !found[row(producer)]);
    });
    if (!reads_data || operators.reads_only_shapes(node)) has_any = found[row(id)] = true;
  }
  return has_any ? found : std::vector<bool>();
}

}  // namespace irlens
