#include "diagram/main_view.h"

#include <algorithm>
#include <ranges>

#include "diagram/changes.h"
#include "diagram/epilogue.h"
#include "diagram/placement.h"
#include "dialects/operators.h"
#include "model/builder.h"
#include "model/dataflow.h"
#include "model/failure_site.h"

namespace irlens::diagram {

MainView::MainView(const Model& model, const DrawOptions& options, std::span<const Series> series)
    : whole_(model) {
  const Selection& selection = options.selection;
  if (options.flat || is_epilogue(model)) return;
  // The neighbours of a node are all that was asked for.
  for (const NodeId id : node_ids(model)) {
    if (selection.is_focus(id)) return;
  }
  hidden_ = find_plumbing(model);
  for (const Diagnostic& diagnostic : model.diagnostics()) {
    if (diagnostic.node != NodeId::none) hidden_[row(diagnostic.node)] = Plumbing::none;
  }
  const PlacementStyle placement(model);
  for (const NodeId id : node_ids(model)) {
    if (!hides(id)) continue;
    const auto has_number = [&](const Series& each) { return each[id].number.value_or(0) != 0; };
    bool has_user = selection.is_everything();
    if (!has_user)
      for_each_user(model, id, [&](NodeId user) { has_user = has_user || selection.shows(user); });
    const std::string_view change = change_of(model[id]);
    if (!has_user || !selection.shows(id) || is_failure_site(model[id].metadata) ||
        !change.empty() || std::ranges::any_of(series, has_number) ||
        (placement.is_in_use() && placement.tint_of(id) == Tint::fallback))
      hidden_[row(id)] = Plumbing::none;
  }
  keep_pairs_whole();
  if (std::ranges::count(hidden_, Plumbing::passes_on) > 0) rewire();
  if (std::ranges::count(hidden_, Plumbing::none) == std::ssize(hidden_)) hidden_.clear();
}

void MainView::keep_pairs_whole() {
  const Operators operators(whole_);
  for (const NodeId id : node_ids(whole_)) {
    if (operators.kind(whole_[id]) != OperatorKind::conversion ||
        operators.canonical(whole_[id]) != "quantize")
      continue;
    bool is_whole = plumbing_of(id) == Plumbing::passes_on;
    for_each_user(whole_, id, [&](NodeId user) { is_whole = is_whole && hides(user); });
    if (is_whole) {
      quantized_[passed_value(whole_, hidden_, whole_[id].inputs[0].value)] =
          whole_[whole_[id].outputs[0]].type.element;
      continue;
    }
    const auto show = [&](NodeId half) {
      if (plumbing_of(half) == Plumbing::passes_on) hidden_[row(half)] = Plumbing::none;
    };
    show(id);
    for_each_user(whole_, id, show);
  }
}

void MainView::rewire() {
  Builder builder(whole_);
  std::vector<Operand> operands;
  for (const NodeId id : node_ids(whole_)) {
    if (hides(id)) continue;
    operands.assign(whole_[id].inputs.begin(), whole_[id].inputs.end());
    for (Operand& operand : operands) operand.value = passed_value(whole_, hidden_, operand.value);
    if (!std::ranges::equal(operands, whole_[id].inputs, {}, &Operand::value, &Operand::value))
      builder[id].inputs = builder.copy(operands);
  }
  rewired_ = std::move(builder).finish(whole_.entry_graphs().size() == 1 ? whole_.main_graph()
                                                                         : GraphId::none);
}

std::optional<ElementType> MainView::quantized_to(ValueId id) const {
  const auto found = quantized_.find(id);
  return found == quantized_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace irlens::diagram
