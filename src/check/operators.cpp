#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "check/pattern_doubts.h"
#include "model/entry_graphs.h"
#include "model/names.h"
#include "model/reachable_graphs.h"

namespace irlens::checks {

void check_operators(Findings& findings, const Model& model, const Delegation& delegation,
                     const Expectations& expected) {
  if (expected.forbidden.empty() && expected.required.empty()) return;
  const OperatorUses uses = all_operators(model);
  const std::vector<OperatorName> names = names_of(uses);
  PatternDoubts doubts(model, delegation, names);
  // Only nodes in the graphs of `counted` count.
  const auto look_for = [&](std::string_view check, const std::string& text, Range range,
                            const std::vector<bool>& counted) {
    for (const OperatorPattern& pattern : patterns_in(text, names)) {
      const std::vector<NodeId> matched = pattern.nodes_among(model, names);
      std::vector<NodeId> nodes = matched;
      std::erase_if(nodes, [&](NodeId id) { return !counted[row(model[id].graph)]; });
      Finding& finding = findings.emplace_back(compare_count(
          check, pattern.text(), concat(check, ' ', pattern.text()), range, nodes.size()));
      if (nodes.empty() && !matched.empty()) {
        append(finding.message, "; ", describe(model, matched[0]),
               " is in a function that is never called");
      }
      if (nodes.empty()) doubts.review_visibility(finding, pattern);
      if (matched.empty() && finding.outcome != Outcome::unanswered)
        doubts.review_spelling(finding, pattern);
      finding.nodes = std::move(nodes);
    }
  };
  // A runtime may refuse an operator even in a function that is never called, but such a function
  // does none of the model's work.
  for (const std::string& text : expected.forbidden)
    look_for("forbidden", text, Range::exactly(0), graphs_in_view(model));
  for (const std::string& text : expected.required)
    look_for("required", text, {.least = 1}, reachable_graphs(model));
}

}  // namespace irlens::checks
