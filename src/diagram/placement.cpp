#include "diagram/placement.h"

#include <algorithm>
#include <map>

#include "analysis/delegation/delegation.h"
#include "analysis/explain/explanation.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/labels.h"
#include "dialects/operators.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"

namespace irlens::diagram {

PlacementStyle::PlacementStyle(const Model& model) : model_(model) {
  const std::vector<bool> in_view = graphs_in_view(model);
  const auto is_placed = [&](const Node& node) {
    return in_view[row(node.graph)] && node.placement != nullptr;
  };
  if (std::ranges::none_of(model.nodes(), is_placed) && !is_partitioned(model)) return;
  constexpr Tint kBackends[] = {Tint::first_backend, Tint::second_backend, Tint::third_backend};
  const Operators operators(model);
  std::map<std::string_view, std::size_t> numbers;
  for (const Node& node : model.nodes()) {
    if (const Placement* placement = placement_of(model, node.graph, node.placement)) {
      const std::size_t number = numbers.emplace(placement->backend, numbers.size()).first->second;
      tints_.push_back(kBackends[number % std::size(kBackends)]);
    } else {
      tints_.push_back(runs_a_kernel(operators, node) ? Tint::fallback : Tint::idle);
    }
  }
}

void PlacementStyle::apply(Box& box, NodeId id) const {
  if (tints_.empty()) return;
  box.tint = tints_[row(id)];
  if (box.tint != Tint::fallback) return;
  box.badge.insert(0, "CPU ");
  if (const std::string reason = rejection_reason(model_[id]); !reason.empty()) {
    box.rows.insert(box.rows.begin(), {"not delegated", label_text(reason), true});
    append(box.tooltip, " · ", location_text(model_, model_[id]));
  }
}

void PlacementStyle::apply_to_folded(Box& box, std::span<const NodeId> nodes) const {
  if (tints_.empty()) return;
  std::size_t fallbacks = 0;
  for (const NodeId id : nodes) {
    const Tint tint = tints_[row(id)];
    if (tint == Tint::fallback) ++fallbacks;
    if (tint != Tint::idle && box.tint != Tint::fallback) box.tint = tint;
  }
  if (fallbacks > 0) box.rows.push_back({"CPU", counted(fallbacks, "operator"), true});
}

}  // namespace irlens::diagram
