// The size of each tensor that the program takes in or computes, for one run of its node. Views
// count like copies and nothing is ever freed, so the total is not the peak of memory.

#include "analysis/cost/costs.h"
#include "analysis/cost/measurements.h"
#include "model/dataflow.h"
#include "model/series.h"

namespace irlens {

void fill_activation_bytes(Series& series, Costs& costs) {
  const Model& model = costs.model;
  const Selection& selection = costs.selection;
  const Workload& workload = costs.workload();
  std::vector<Gap> gaps;
  series.values.resize(model.values().size());
  for (const ValueId id : value_ids(model)) {
    const Value& value = model[id];
    if (value.tensor != TensorId::none || workload.layer(value.graph) != Workload::Layer::program)
      continue;
    // An alias, and an input of a loop or a branch, is another name for a tensor that is counted.
    const bool is_counted =
        value.producer == NodeId::none
            ? value.kind == Value::Kind::input && model[value.graph].role == Graph::Role::entry &&
                  selection.is_everything()
            : model[value.producer].kind != Node::Kind::alias && selection.contains(value.producer);
    // A tuple or a sequence only holds tensors, which count where they are computed or taken out.
    const bool may_be_tensor = !value.type.known() || value.type.kind == Type::Kind::tensor ||
                               value.type.kind == Type::Kind::sparse;
    if (!is_counted || !may_be_tensor) continue;
    if (const auto bytes = value.type.byte_size()) {
      series.values[row(id)].number = static_cast<double>(*bytes);
    } else {
      series.values[row(id)].is_partial = true;
      add_gap(gaps, model, Gap::Cause::shapes, value.producer);
    }
  }
  for (const Gap& gap : gaps) series.gaps.push_back(to_string(model, gap));
}

}  // namespace irlens
