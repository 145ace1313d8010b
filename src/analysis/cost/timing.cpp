#include "analysis/cost/timing.h"

#include <algorithm>

#include "base/format.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"

namespace irlens {

std::optional<double> node_time(const Node& node) {
  constexpr double kLongerThanAnyRun = 1e12;
  const auto* time = find<double>(node.metadata, keys::kTime);
  return time != nullptr && *time >= 0 && *time < kLongerThanAnyRun ? std::optional(*time)
                                                                    : std::nullopt;
}

std::optional<double> total_time(const Model& model, std::span<const NodeId> nodes) {
  std::optional<double> total;
  for (const NodeId id : nodes) {
    if (const auto time = node_time(model[id])) total = total.value_or(0) + *time;
  }
  return total;
}

std::string time_text(double milliseconds) { return formatted("{:.4f} ms", milliseconds); }

Timing::Timing(const Model& model, const Selection& selection) {
  const std::vector<bool> in_view = graphs_in_view(model);
  for (const NodeId id : node_ids(model)) {
    const auto time = node_time(model[id]);
    if (!time || !in_view[row(model[id].graph)]) continue;
    whole_ms += *time;
    if (!selection.contains(id)) continue;
    selected_ms += *time;
    slowest.push_back(id);
  }
  std::ranges::stable_sort(slowest, std::greater(),
                           [&](NodeId id) { return node_time(model[id]); });
}

std::string Timing::share_text(double milliseconds) const {
  return formatted("{:.1f}%", whole_ms > 0 ? 100 * milliseconds / whole_ms : 0);
}

}  // namespace irlens
