#include "profiles/stored_times.h"

#include <algorithm>

#include "model/builder.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

// A snapshot may hold any number here.
std::optional<double> stored_time(const Node& node) {
  constexpr double kLongerThanAnyRun = 1e12;
  const auto* time = find<double>(node.metadata, keys::kTime);
  const bool is_plausible = time != nullptr && *time >= 0 && *time < kLongerThanAnyRun;
  return is_plausible ? std::optional(*time) : std::nullopt;
}

}  // namespace

void store_times(Builder& builder, const Series& times) {
  for (const NodeId id : node_ids(builder.model())) {
    Attributes& metadata = builder[id].metadata;
    std::vector<Attribute> entries(metadata.begin(), metadata.end());
    const bool had_time = std::erase_if(entries, [](const Attribute& entry) {
                            return entry.name == keys::kTime;
                          }) > 0;
    const std::optional<double> time = times[id].number;
    if (time) entries.push_back({keys::kTime, *time});
    if (time || had_time) metadata = builder.copy(entries);
  }
}

bool has_times(const Model& model) {
  return std::ranges::any_of(model.nodes(),
                             [](const Node& node) { return stored_time(node).has_value(); });
}

void fill_times(Series& series, const Model& model, const Selection& selection) {
  for (const NodeId id : node_ids(model)) {
    if (selection.contains(id)) series.nodes[row(id)].number = stored_time(model[id]);
  }
}

}  // namespace irlens
