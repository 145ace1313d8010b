#include "dialects/trip_count.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/strings.h"
#include "dialects/loop_counter.h"
#include "dialects/subgraph_calls.h"
#include "model/attribute_lookup.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/storage.h"

namespace irlens {
namespace {

using Trips = std::optional<std::uint64_t>;

Trips trips_noted_by_xla(const Node& node) {
  for (const Attributes list : {node.attributes, node.metadata}) {
    for (const Attribute& entry : list) {
      if (const Trips trips = known_trip_count(entry)) return trips;
    }
  }
  return std::nullopt;
}

Trips while_trips(const Model& model, const Node& node, std::size_t which) {
  // The body of an `scf.while` gets what its condition passes on, and not the loop's variables.
  if (node.subgraphs.size() != 2 || node.op == "scf.while") return std::nullopt;
  // Only HLO and TOSA's JSON may name the body first.
  const std::size_t test = node.subgraphs[0].name.starts_with("body") ? 1 : 0;
  Trips trips = trips_noted_by_xla(node);
  if (const auto results = model[node.subgraphs[test].graph].outputs;
      !trips && results.size() == 1) {
    trips = LoopCounter(model, node, 1 - test).first_trip_with(results[0].value, false);
  }
  if (trips == LoopCounter::kNever) return std::nullopt;
  return trips && which == test ? *trips + 1 : trips;
}

std::optional<std::int64_t> inferred_number(const Model& model, ValueId id) {
  const auto& numbers = Storage::of(model).control_numbers;
  const auto found = numbers.find(id);
  return found == numbers.end() ? std::nullopt : std::optional(found->second);
}

// ONNX may leave out the limit or the first condition.
Trips for_trips(const Model& model, const Node& node) {
  const auto results = model[node.subgraphs[0].graph].outputs;
  if (node.inputs.size() < 2 || results.empty()) return std::nullopt;
  LoopCounter counter(model, node, 0);
  std::uint64_t most = LoopCounter::kNever;
  if (node.inputs[0].value != ValueId::none) {
    auto limit = inferred_number(model, node.inputs[0].value);
    if (!limit) limit = counter.fixed_number(node.inputs[0].value);
    if (!limit) return std::nullopt;
    if (*limit <= 0) return 0;
    most = static_cast<std::uint64_t>(*limit);
  }
  if (node.inputs[1].value != ValueId::none) {
    const Trips stops = counter.first_trip_with(node.inputs[1].value, false);
    if (stops != LoopCounter::kNever) return stops;
  }
  const Trips last = counter.first_trip_with(results[0].value, false);
  if (!last) return std::nullopt;
  if (*last < most) return *last + 1;
  return most == LoopCounter::kNever ? std::nullopt : Trips(most);
}

// `scf.for %i = %first to %end step %step`
Trips counted_trips(const Model& model, const Node& node) {
  if (node.inputs.size() < 3) return std::nullopt;
  LoopCounter counter(model, node, 0);
  const auto first = counter.fixed_number(node.inputs[0].value);
  const auto end = counter.fixed_number(node.inputs[1].value);
  const auto step = counter.fixed_number(node.inputs[2].value);
  if (!first || !end || !step || *step <= 0) return std::nullopt;
  if (*end <= *first) return 0;
  return ((static_cast<std::uint64_t>(*end) - static_cast<std::uint64_t>(*first) - 1) /
          static_cast<std::uint64_t>(*step)) +
         1;
}

Trips until_trips(const Model& model, const Node& node) {
  const auto results = model[node.subgraphs[0].graph].outputs;
  if (results.empty()) return std::nullopt;
  const Trips last = LoopCounter(model, node, 0).first_trip_with(results[0].value, true);
  return last && *last != LoopCounter::kNever ? Trips(*last + 1) : std::nullopt;
}

// All scanned operands are equally long, so any one that states its length will do.
Trips onnx_scan_trips(const Model& model, const Node& node) {
  const auto* scanned = find<std::int64_t>(node.attributes, "num_scan_inputs");
  if (scanned == nullptr || *scanned < 1 || *scanned > std::ssize(node.inputs)) return std::nullopt;
  // Before opset 9 the sequences came in a batch, after an optional list of their lengths.
  const bool is_batched = node.inputs.size() > model[node.subgraphs[0].graph].inputs.size();
  if (is_batched && node.inputs[0].value != ValueId::none) return std::nullopt;
  if (find<Reference>(node.attributes, "scan_input_axes") != nullptr) return std::nullopt;
  const auto axes = list_items(node.attributes, "scan_input_axes");
  for (std::size_t i = 0;
       const Operand& operand : node.inputs.last(static_cast<std::size_t>(*scanned))) {
    const auto* axis = i < axes.size() ? axes[i++].as<std::int64_t>() : nullptr;
    Trips trips = static_extent(model, operand.value, axis == nullptr ? 0 : *axis);
    if (is_batched) trips = checked_product(trips, static_extent(model, operand.value, 1));
    if (trips) return trips;
  }
  return std::nullopt;
}

// PyTorch slices the first axis, so the body sees those operands with one axis less.
Trips torch_scan_trips(const Model& model, const Node& node) {
  const auto inputs = model[node.subgraphs[0].graph].inputs;
  for (std::size_t i = 0; const ValueId whole : passed_operands(model, node, 0)) {
    const Type& slice = type_of(model, inputs[i++]);
    if (whole != ValueId::none && slice.ranked &&
        model[whole].type.dims.size() == slice.dims.size() + 1)
      return static_extent(model, whole, 0);
  }
  return std::nullopt;
}

}  // namespace

Trips known_trip_count(const Attribute& entry) {
  if (entry.name != "backend_config") return std::nullopt;
  std::string_view text = text_in(entry.value).value_or("");
  take_until(text, "known_trip_count");
  text = take_until(text, "}");
  text.remove_prefix(std::min(text.find_first_of("-0123456789"), text.size()));
  return parse_number<std::uint64_t>(text.substr(0, text.find_first_not_of("0123456789")));
}

Trips trip_count(const Model& model, const Node& node, std::size_t which) {
  const Control control = control_of(model, node);
  if (control == Control::call) return 1;
  if (control == Control::mention) return 0;
  if (node.op == "If" && !node.inputs.empty()) {
    const auto condition = inferred_number(model, node.inputs[0].value);
    if (condition)
      return (*condition != 0) == (node.subgraphs[which].name == "then_branch") ? 1 : 0;
  }
  if (control == Control::while_loop) return while_trips(model, node, which);
  if (node.subgraphs.size() != 1) return std::nullopt;
  if (control == Control::for_loop)
    return node.op == "scf.for" ? counted_trips(model, node) : for_trips(model, node);
  if (control == Control::until_loop) return until_trips(model, node);
  if (control != Control::scan) return std::nullopt;
  return node.op == "Scan" ? onnx_scan_trips(model, node) : torch_scan_trips(model, node);
}

}  // namespace irlens
