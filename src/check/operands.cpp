#include "base/strings.h"
#include "check/checks.h"
#include "dialects/required_operands.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/names.h"

namespace irlens::checks {

void check_required_operands(Findings& findings, const Model& model) {
  const std::vector<bool> in_view = graphs_in_view(model);
  RequiredOperands required(model);
  std::vector<NodeId> nodes;
  std::string message;
  for (const NodeId id : node_ids(model)) {
    if (!in_view[row(model[id].graph)]) continue;
    const std::string_view missing = required.first_missing(model[id]);
    if (missing.empty()) continue;
    if (nodes.empty())
      message = concat(describe(model, id), " lacks its required operand ", missing);
    nodes.push_back(id);
  }
  if (!nodes.empty())
    findings.push_back(structure_fault("operands", message, nodes, "lack an operand"));
}

}  // namespace irlens::checks
