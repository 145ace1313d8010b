#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"

namespace irlens::checks {
namespace {

constexpr std::size_t kNamed = 3;

// Those of methods and their bodies that something reads.
std::vector<ValueId> program_values(const Model& model) {
  const std::vector<bool> is_counted = graphs_under(model, Graph::Role::entry);
  const std::vector<bool> is_output = graph_outputs(model);
  std::vector<ValueId> values;
  for (const ValueId id : value_ids(model)) {
    const bool is_used = is_output[row(id)] || !model.users(id).empty();
    if (is_counted[row(model[id].graph)] && (is_used || model[id].kind == Value::Kind::input))
      values.push_back(id);
  }
  return values;
}

template <class Visit>
void for_each_tensor_type(const Type& type, Visit visit) {
  if (type.children.empty() && type.kind != Type::Kind::opaque) visit(type);
  for (const Type& child : type.children) for_each_tensor_type(child, visit);
}

std::string some_values(const Model& model, const std::vector<ValueId>& values) {
  std::vector<std::string> names(values.size());
  for (std::size_t i = 0; i < std::min(values.size(), kNamed + 1); ++i)
    names[i] = concat(in_quotes(shortened(model[values[i]].name, 60)), ' ',
                      to_string(model[values[i]].type));
  return printable(join_some(names, kNamed));
}

Finding about_values(const Model& model, std::string_view check, std::string_view subject,
                     std::string_view what, const std::vector<ValueId>& values) {
  Finding finding = compare_count(check, subject, what, Range::exactly(0), values.size());
  if (!values.empty()) append(finding.message, ": ", some_values(model, values));
  for (const ValueId id : values) {
    if (model[id].producer != NodeId::none) finding.nodes.push_back(model[id].producer);
  }
  return finding;
}

Finding not_stated(const Model& model, std::string_view check, std::string_view what,
                   const std::vector<ValueId>& values) {
  return unanswered(
      check, {},
      concat("the model does not state the ", what, " of ", some_values(model, values),
             model.info().format == "onnx" ? "; give --shape-inference" : ""));
}

void check_elements(Findings& findings, const Model& model,
                    const std::vector<ElementType>& allowed) {
  const std::size_t before = findings.size();
  for (const auto& [element, values] : values_by_element(model)) {
    if (element == ElementType::unknown) {
      findings.push_back(not_stated(model, "element_types", "element type", values));
    } else if (std::ranges::count(allowed, element) == 0) {
      findings.push_back(about_values(model, "element_types", to_string(element),
                                      concat(to_string(element), " tensors"), values));
    }
  }
  if (findings.size() == before)
    findings.push_back({.check = "element_types", .message = "all element types are allowed"});
}

void check_static(Findings& findings, const Model& model) {
  std::vector<ValueId> dynamic;
  std::vector<ValueId> unknown;
  for (const ValueId id : program_values(model)) {
    bool is_ranked = true;
    bool is_static = true;
    for_each_tensor_type(model[id].type, [&](const Type& type) {
      is_ranked = is_ranked && type.ranked;
      is_static = is_static && std::ranges::all_of(type.dims, &Dim::is_static);
    });
    // An input without a shape takes any.
    if (!is_static ||
        (!is_ranked && model[id].kind == Value::Kind::input && model[id].type.known())) {
      dynamic.push_back(id);
    } else if (!is_ranked) {
      unknown.push_back(id);
    }
  }
  findings.push_back(
      dynamic.empty() && !unknown.empty()
          ? not_stated(model, "static_shapes", "shape", unknown)
          : about_values(model, "static_shapes", {}, "tensors of dynamic size", dynamic));
}

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

}  // namespace

std::map<ElementType, std::vector<ValueId>> values_by_element(const Model& model) {
  std::map<ElementType, std::vector<ValueId>> values;
  for (const ValueId id : program_values(model)) {
    for_each_tensor_type(model[id].type, [&](const Type& type) {
      std::vector<ValueId>& same = values[type.element];
      if (same.empty() || same.back() != id) same.push_back(id);
    });
  }
  return values;
}

std::vector<std::string> signature_of(const Model& model, GraphId graph, bool inputs) {
  // A program's names are only the numbers of its slots.
  const bool has_names = !is_pte(model);
  std::vector<std::string> items;
  for (const Port& port : ports_of(model, graph, inputs)) {
    const std::string_view name = has_names ? model[port.value].name : "";
    items.push_back(printable(concat(name, name.empty() ? "" : ": ", to_string(port.type))));
  }
  return items;
}

std::optional<GraphId> signed_graph(const Model& model, const Signature& signature) {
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
  const std::optional<GraphId> graph = signed_graph(model, expected);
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
    append(finding.message, items.empty() ? "" : ": ", join_some(items, 8));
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

void check_types(Findings& findings, const Model& model, const Expectations& expected) {
  for (const Signature& signature : expected.inputs)
    findings.push_back(compare_signature(model, signature, true));
  for (const Signature& signature : expected.outputs)
    findings.push_back(compare_signature(model, signature, false));
  if (expected.element_types) check_elements(findings, model, *expected.element_types);
  if (expected.static_shapes) check_static(findings, model);
}

}  // namespace irlens::checks
