#include "analysis/cost/gap.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "model/names.h"
#include "shapes/unresolved.h"

namespace irlens {
namespace {

using Cause = Gap::Cause;

bool has_symbolic_size(const Model& model, const Node& node) {
  return std::ranges::any_of(node.outputs, [&](ValueId id) {
    return id != ValueId::none && has_resolved_shape(model[id].type) &&
           !model[id].type.element_count();
  });
}

std::string missing_sizes_text(const Model& model, NodeId first) {
  const FormatTraits& traits = traits_of(model);
  if (traits.shapes_need_detailed_profiling)
    return "a size is dynamic or not stated; build with fixed sizes and detailed profiling";
  if (traits.plans_memory) return "a size is dynamic; export with fixed sizes";
  const auto is_container = [&](ValueId id) {
    return id != ValueId::none && !model[id].type.children.empty();
  };
  if (first != NodeId::none && traits.supports_shape_inference &&
      std::ranges::any_of(model[first].outputs, is_container))
    return "irlens does not count the bytes of a sequence";
  // A graph's input is at no node.
  if (first == NodeId::none || has_symbolic_size(model, model[first]))
    return "a size is symbolic; give it a number with --dim or --input-shape";
  if (std::string why = why_inference_stopped(model); !why.empty()) return why;
  if (traits.supports_shape_inference && model[model[first].graph].role == Graph::Role::function)
    return "the sizes differ between the calls of its function; inline it with onnx.inliner";
  return "a size is symbolic or not stated; bind it with --dim, or export with fixed sizes in a "
         "form that has types";
}

std::string gap_text(const Model& model, const Gap& gap) {
  const FormatTraits& traits = traits_of(model);
  switch (gap.cause) {
    case Cause::shapes:
      return missing_sizes_text(model, gap.first);
    case Cause::formula:
      return "the work depends on data, or irlens has no formula; count it in a profiler";
    case Cause::contents:
      return "the file does not show what is inside; count an earlier stage of the model";
    case Cause::unknown_operator:
      return "irlens does not know the operator; count a stage that has standard operators";
    case Cause::payload:
      if (traits.accepts_etrecord)
        return "the payload is opaque; add --etrecord, or count the model before it is lowered";
      return "the payload is opaque; count the model before it is lowered";
    case Cause::dynamic_payload:
      return "sizes are dynamic, and the payload counts at those that it states; export with fixed "
             "sizes";
    case Cause::trips:
      return "the number of trips is not known, so one is counted; export with a fixed number";
    case Cause::branches:
      return "the branches may differ in cost, and the cheapest is counted; export the model "
             "for one branch to see its cost";
    case Cause::flat_control:
      return "each layer of its loop or branches is counted once; count the ONNX model instead";
    case Cause::recursion:
      return "the call leads back to itself, so the depth is not known; export without recursion";
    case Cause::overflow:
      return "the count does not fit in 64 bits; check the sizes and trip counts in the file";
    case Cause::weights:
      return "the file does not give the size of the weights; count a saved model that holds them";
    case Cause::unread:
      return "part of the file was not read, as the warnings say; count a whole copy";
    case Cause::none:
      break;
  }
  return {};
}

}  // namespace

void add_gap(std::vector<Gap>& gaps, const Model& model, Cause cause, NodeId node) {
  auto gap = std::ranges::lower_bound(gaps, cause, {}, &Gap::cause);
  if (gap == gaps.end() || gap->cause != cause) gap = gaps.insert(gap, {.cause = cause});
  if (node == NodeId::none) return;
  if (gap->nodes++ == 0) gap->first = node;
  ++gap->ops[shown_op(model[node])];
}

std::string_view to_string(Cause cause) {
  constexpr std::string_view kNames[] = {
      "none",  "shapes",   "formula",      "contents",  "operator", "payload", "dynamic_payload",
      "trips", "branches", "flat_control", "recursion", "overflow", "weights", "unread"};
  return kNames[row(cause)];
}

std::string to_string(const Model& model, const Gap& gap) {
  constexpr std::size_t kMostNamed = 4;
  constexpr std::size_t kNameLimit = 60;
  std::string text = gap_text(model, gap);
  if (gap.nodes == 0) return text;
  if (gap.nodes == 1) return concat(printable(describe(model, gap.first)), ": ", text);
  std::vector<std::string> names;
  names.reserve(gap.ops.size());
  for (const auto& [op, count] : gap.ops)
    names.push_back(concat(printable(shortened(op, kNameLimit)), ' ', with_commas(count)));
  return concat(join_some(names, kMostNamed), ": ", text);
}

}  // namespace irlens
