#include <algorithm>

#include "analysis/cost/statistics.h"
#include "analysis/delegation/deployment.h"
#include "base/arithmetic.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "dialects/format_traits.h"
#include "model/entry_graphs.h"
#include "model/names.h"
#include "model/tensor_values.h"

namespace irlens::checks {
namespace {

Finding check_weights(const Model& model, std::uint64_t budget) {
  const Statistics statistics(model, {});
  const std::uint64_t bytes = statistics.total.weight_bytes;
  const FormatTraits::Weights weights = traits_of(model).weights;
  if (bytes <= budget && weights == FormatTraits::Weights::unmarked) {
    return unanswered("budget", "weights",
                      "a printed graph does not tell weights from inputs; check a saved model");
  }
  // Dynamo and AOTAutograd pass weights as inputs, and an epilogue loads all that it reads.
  if (bytes == 0 && weights == FormatTraits::Weights::may_be_inputs) {
    return unanswered("budget", "weights",
                      "this graph holds no weights, and may take them as inputs; check an exported "
                      "program");
  }
  if (bytes > budget || statistics.weight_gaps.empty())
    return compare_size("weights", "weights", budget, bytes);
  const Gap& gap = statistics.weight_gaps.front();
  return unanswered("budget", "weights",
                    concat(gap.nodes == 0 ? "some weights are unknown: " : "unknown weights in ",
                           to_string(model, gap), ", or set a budget for file_size"));
}

// The memory planner leaves out a tensor of dynamic size unless that size has an upper bound.
std::string why_memory_is_unknown(const Model& model, const Deployment& deployment) {
  for (const auto& [method, scratch] : deployment.scratch) {
    if (!scratch.bytes) {
      return concat(describe(model, scratch.call),
                    " does not say how much scratch memory it needs; check the .pte");
    }
  }
  if (!traits_of(model).plans_memory) return {};
  const auto is_unbounded = [](const Dim& dim) {
    return !dim.is_static() && !dim.symbol.starts_with("<=");
  };
  const std::vector<bool> in_program = graphs_under(model, Graph::Role::entry);
  for (const Value& value : model.values()) {
    if (in_program[row(value.graph)] && value.producer != NodeId::none &&
        std::ranges::any_of(value.type.dims, is_unbounded))
      return concat("the result of ", describe(model, value.producer), " has no largest size");
  }
  return {};
}

Finding check_memory(const Model& model, std::uint64_t budget) {
  const Deployment deployment(model);
  if (deployment.arenas.empty() && !traits_of(model).plans_memory) {
    return unanswered("budget", "planned_memory",
                      "only a finished ExecuTorch program has planned memory");
  }
  std::map<std::string_view, std::uint64_t> by_method{{model[model.main_graph()].name, 0}};
  for (const Deployment::Arena& arena : deployment.arenas)
    add_saturating(by_method[arena.graph], arena.bytes);
  for (const auto& [method, scratch] : deployment.scratch)
    add_saturating(by_method[method], scratch.bytes.value_or(0));
  const auto& [method, bytes] =
      *std::ranges::max_element(by_method, {}, [](const auto& m) { return m.second; });
  if (std::string why = why_memory_is_unknown(model, deployment); bytes <= budget && !why.empty())
    return unanswered("budget", "planned_memory", std::move(why));
  Finding finding =
      compare_size("planned_memory", concat("planned memory of ", method), budget, bytes);
  if (const auto found = deployment.scratch.find(method); found != deployment.scratch.end()) {
    append(finding.message, "; ", found->second.bytes.value_or(0), " are scratch memory of ",
           describe(model, found->second.call));
  }
  return finding;
}

// A model is shipped with the weights that it keeps in other files.
Finding check_file_size(const Model& model, std::uint64_t budget) {
  std::uint64_t bytes = model.info().file_size;
  if (bytes == 0) return unanswered("budget", "file_size", "this graph was never a file");
  std::uint64_t external_bytes = 0;
  for (std::uint32_t i = 0; i < model.tensors().size(); ++i) {
    if (!model.tensors()[i].location.empty())
      add_saturating(external_bytes, tensor_bytes(model, TensorId{i}));
  }
  add_saturating(bytes, external_bytes);
  Finding finding = compare_size("file_size", "file size", budget, bytes);
  if (external_bytes > 0)
    append(finding.message, "; ", external_bytes, " are weights in other files");
  return finding;
}

}  // namespace

Finding compare_size(std::string_view subject, std::string_view what, std::uint64_t budget,
                     std::uint64_t bytes) {
  Finding finding = compare_count("budget", subject, what, {.most = budget}, bytes);
  append(finding.message, " bytes");
  if (bytes > budget) append(finding.message, ", ", human_bytes(bytes - budget), " over");
  return finding;
}

void check_budgets(Findings& findings, const Model& model, const Expectations& expected) {
  if (expected.file_size) findings.push_back(check_file_size(model, *expected.file_size));
  if (expected.weights) findings.push_back(check_weights(model, *expected.weights));
  if (expected.planned_memory) findings.push_back(check_memory(model, *expected.planned_memory));
  if (expected.peak_memory) findings.push_back(check_peak_memory(model, *expected.peak_memory));
  if (expected.macs) findings.push_back(check_macs(model, *expected.macs));
  check_compile_budgets(findings, model, expected);
}

}  // namespace irlens::checks
