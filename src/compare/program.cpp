#include "compare/program.h"

#include <algorithm>

#include "dialects/fusions.h"
#include "model/dataflow.h"

namespace irlens::comparing {

Program::Program(const matching::Matching& matching, int side)
    : model(matching.model(side)),
      operators(matching.sides[side].operators),
      order(dependency_order(model)),
      quantizations(value_quantizations(model, operators)),
      roots(model.values().size(), ValueId::none),
      is_constant(model.values().size()),
      is_blocked(model.values().size()) {
  Decomposer decomposer(model, operators);
  sensitivities.reserve(model.nodes().size());
  for (const Node& node : model.nodes())
    sensitivities.push_back(sensitivity_of(model, operators, decomposer, node));
  std::erase_if(order, [&](NodeId id) { return model[id].graph != model.main_graph(); });

  std::vector<ValueId> path;
  for (const ValueId id : value_ids(model)) {
    is_constant[row(id)] = model[id].kind == Value::Kind::weight;
    // A value is its own root until the walk ends, which also stops a cycle.
    ValueId at = id;
    for (path.clear(); roots[row(at)] == ValueId::none;) {
      path.push_back(roots[row(at)] = at);
      const NodeId producer = model[at].producer;
      if (const ValueId other = matching.resolved(side, at); other != at) {
        at = other;
      } else if (producer != NodeId::none && only_moves(producer) &&
                 model[producer].outputs[0] == at &&
                 model[producer].inputs[0].value != ValueId::none) {
        at = model[producer].inputs[0].value;
      }
    }
    for (const ValueId passed : path) roots[row(passed)] = roots[row(at)];
    // A delegate's payload says what the integers on its border stand for.
    if (const ValueId other = matching.resolved(side, id); !quantizations[row(id)]) {
      quantizations[row(id)] = quantizations[row(other)];
    } else if (!quantizations[row(other)]) {
      quantizations[row(other)] = quantizations[row(id)];
    }
  }
  for (const NodeId id : order) {
    bool is_fixed = true;
    bool has_blocks = pads_channels(model[id]);
    for_each_data_input(id, [&](ValueId value) {
      is_fixed = is_fixed && is_constant[row(value)];
      has_blocks = has_blocks || is_blocked[row(value)];
    });
    for (const ValueId result : model[id].outputs) {
      if (result == ValueId::none) continue;
      is_constant[row(result)] = is_fixed;
      is_blocked[row(result)] = has_blocks && model[id].op != "ReorderOutput";
    }
  }
}

}  // namespace irlens::comparing
