#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "dialects/format_traits.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "shapes/unresolved.h"

namespace irlens::checks {
namespace {

constexpr std::size_t kValuesListed = 3;
constexpr std::size_t kLongestValueName = 60;

// The inputs and the used values of the entry graphs, with their branches and loop bodies.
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
  for (std::size_t i = 0; i < std::min(values.size(), kValuesListed + 1); ++i)
    names[i] = concat(in_quotes(shortened(model[values[i]].name, kLongestValueName)), ' ',
                      to_string(model[values[i]].type));
  return printable(join_some(names, kValuesListed));
}

Finding expect_no_values(const Model& model, std::string_view check, std::string_view subject,
                         std::string_view what, const std::vector<ValueId>& values) {
  Finding finding = compare_count(check, subject, what, Range::exactly(0), values.size());
  if (!values.empty()) append(finding.message, ": ", some_values(model, values));
  for (const ValueId id : values) {
    if (model[id].producer != NodeId::none) finding.nodes.push_back(model[id].producer);
  }
  return finding;
}

void check_elements(Findings& findings, const Model& model,
                    const std::vector<ElementType>& allowed) {
  const std::size_t before = findings.size();
  for (const auto& [element, values] : values_by_element(model)) {
    if (element == ElementType::unknown) {
      findings.push_back(not_stated(model, "element_types", "element type", values));
    } else if (std::ranges::count(allowed, element) == 0) {
      findings.push_back(expect_no_values(model, "element_types", to_string(element),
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
          : expect_no_values(model, "static_shapes", {}, "tensors of dynamic size", dynamic));
}

}  // namespace

Finding not_stated(const Model& model, std::string_view check, std::string_view what,
                   const std::vector<ValueId>& values) {
  const std::string why = why_inference_stopped(model);
  return unanswered(check, {},
                    concat("the model does not state the ", what, " of ",
                           some_values(model, values), why.empty() ? "" : "; ", why));
}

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

void check_types(Findings& findings, const Model& model, const Expectations& expected) {
  for (const Signature& signature : expected.inputs)
    findings.push_back(compare_signature(model, signature, true));
  for (const Signature& signature : expected.outputs)
    findings.push_back(compare_signature(model, signature, false));
  if (expected.element_types) check_elements(findings, model, *expected.element_types);
  if (expected.static_shapes) check_static(findings, model);
}

}  // namespace irlens::checks
