#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "dialects/format_traits.h"
#include "model/dataflow.h"

namespace irlens::checks {
namespace {

constexpr std::size_t kPortsListed = 8;

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

}  // namespace

std::vector<std::string> signature_of(const Model& model, GraphId graph, bool inputs) {
  const bool has_names = !traits_of(model).values_are_numbered;
  std::vector<std::string> items;
  for (const Port& port : ports_of(model, graph, inputs)) {
    const std::string_view name = has_names ? model[port.value].name : "";
    items.push_back(printable(concat(name, name.empty() ? "" : ": ", to_string(port.type))));
  }
  return items;
}

std::optional<GraphId> graph_of_signature(const Model& model, const Signature& signature) {
  std::vector<GraphId> graphs;
  for (const GraphId id : model.entry_graphs()) {
    const auto is_operator = [&](NodeId node) { return !model[node].is_implied; };
    if (signature.graph
            ? model[id].name == signature.graph
            : id == model.main_graph() || std::ranges::any_of(model[id].nodes, is_operator))
      graphs.push_back(id);
  }
  return graphs.size() == 1 ? std::optional(graphs[0]) : std::nullopt;
}

Finding compare_signature(const Model& model, const Signature& expected, bool inputs) {
  const std::string check = inputs ? "inputs" : "outputs";
  const std::string subject = expected.graph.value_or("");
  const std::optional<GraphId> graph = graph_of_signature(model, expected);
  if (!graph) {
    return unanswered(check, subject,
                      expected.graph
                          ? concat("the model has no graph ", in_quotes(subject))
                          : concat("the model has several graphs; list each under [", check, ']'));
  }
  const std::vector<Port> ports = ports_of(model, *graph, inputs);
  const std::vector<std::string> items = signature_of(model, *graph, inputs);
  const std::string of_graph = subject.empty() ? "" : concat(" of ", printable(subject));
  Finding finding = compare_count(check, subject, check + of_graph,
                                  Range::exactly(expected.items.size()), ports.size());
  if (finding.outcome != Outcome::passed) {
    append(finding.message, items.empty() ? "" : ": ", join_some(items, kPortsListed));
    return finding;
  }
  std::vector<std::string> changes;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (!ports[i].type.known()) return not_stated(model, check, "type", {ports[i].value});
    const std::string type = printable(to_string(ports[i].type));
    const std::string named = concat(printable(model[ports[i].value].name), ':', type);
    const std::string wanted = without_spaces(expected.items[i]);
    if (wanted == without_spaces(type) || wanted == without_spaces(named)) continue;
    changes.push_back(concat(inputs ? "input " : "output ", i, of_graph, " changed from ",
                             printable(expected.items[i]), " to ", items[i]));
    if (model[ports[i].value].producer != NodeId::none)
      finding.nodes.push_back(model[ports[i].value].producer);
  }
  if (!changes.empty()) {
    finding.outcome = Outcome::failed;
    finding.message = join(changes, "; ");
  }
  return finding;
}

}  // namespace irlens::checks
