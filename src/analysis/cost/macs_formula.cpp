#include "analysis/cost/macs_formula.h"

#include <algorithm>

#include "analysis/cost/statistics.h"
#include "analysis/cost/workload.h"
#include "dialects/count.h"
#include "model/dataflow.h"
#include "shapes/input_sizes.h"
#include "shapes/stated_types.h"

namespace irlens {

MacsFormula::MacsFormula(const Model& model, const Selection& selection,
                         const std::vector<Gap>& gaps) {
  const auto is_about_shapes = [](const Gap& gap) { return gap.cause == Gap::Cause::shapes; };
  if (std::ranges::none_of(gaps, is_about_shapes)) return;
  const Operators operators(model);
  const Workload workload(model, operators, selection, counted_entries(model, selection));
  is_whole =
      workload.gaps().size() == 1 &&
      std::ranges::count(model.diagnostics(), Diagnostic::Kind::incomplete, &Diagnostic::kind) == 0;

  SymbolTable table;
  const LoadOptions unbound;
  shapes::InputSizes inputs(model, unbound, table);
  for (const GraphId entry : model.entry_graphs()) {
    for (const Port& port : ports_of(model, entry, true)) inputs.of(port);
  }
  shapes::StatedTypes stated(inputs);
  const dialects::SymbolicCounts symbolic([&](const Dim& dim) { return stated.size_of(dim); });

  Size total = 0;
  for (const NodeId id : node_ids(model)) {
    const Node& node = model[id];
    const Workload::Layer layer = workload.layer(node.graph);
    if (layer == Workload::Layer::none) continue;
    // The numbers of a function's nodes are charged to its calls, and their formulas are not.
    const std::uint64_t known = layer == Workload::Layer::function ? 0 : workload.cost(id).known;
    if (known > INT64_MAX) return;
    total = total + known;
    const Amount runs = workload.runs(node.graph);
    if (!workload.lacks_sizes(id) || runs.is_zero()) continue;
    const Size formula = operators.work(node).formula;
    // In a loop, a size that depends on data may differ from one trip to the next.
    const bool may_vary = formula.depends_on_data() && model[node.graph].role != Graph::Role::entry;
    const Size sum = total + formula * runs.known;
    if (sum.is_known() && !may_vary && runs.known <= INT64_MAX) {
      total = sum;
    } else {
      is_whole = false;
    }
  }
  if (!total.is_symbolic()) return;
  text = to_string(total);
  symbols = symbols_in(total);
}

}  // namespace irlens
