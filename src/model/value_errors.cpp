#include "model/value_errors.h"

#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens {

bool has_value_errors(const Model& model) {
  return find<bool>(model.info().metadata, keys::kErrors) != nullptr;
}

void fill_value_errors(Series& series, const Model& model, const Selection& selection) {
  series.values.resize(model.values().size());
  series.is_logarithmic = series.fold == Fold::max;
  for (const ValueId id : value_ids(model)) {
    const Map* errors = find<Map>(model[id].metadata, keys::kErrors);
    const NodeId producer = model[id].producer;
    if (errors == nullptr || producer == NodeId::none || !selection.contains(producer)) continue;
    if (const auto* number = find<double>(errors->entries, series.name))
      series.values[row(id)].number = *number;
  }
}

}  // namespace irlens
