// Inference through functions, If, Loop, Scan and SequenceMap. A loop's body is inferred until the
// carried types reach a fixed point, by widening: a size that changes becomes a new symbol.
#include <algorithm>
#include <utility>

#include "shapes/inference.h"

namespace irlens::shapes {
namespace {

constexpr int kMaxLoopPasses = 4;

GraphId graph_named(const ShapeCall& call, std::string_view name) {
  const AttributeValue* value = call.attribute(name);
  return value != nullptr && value->as<GraphId>() != nullptr ? *value->as<GraphId>()
                                                             : GraphId::none;
}

Inferred varying(const Inferred& value) {
  Inferred type = value.type();
  type.depends_on_data = true;
  return type;
}

Size only_element(const Inferred& value, const Model& model) {
  const auto elements = value.stored != TensorId::none && value.is_small()
                            ? dialects::stored_elements(model, value.stored)
                            : value.elements;
  return elements && elements->size() == 1 ? elements->front().integer() : Size();
}

// A symbol from inside a body stands for another number in each iteration, so it is no fact about
// all items of a sequence.
Inferred without_iteration_symbols(const Inferred& value) {
  if (!value.contents) return value.type();
  Inferred item = value.contents->item.type();
  for (Size& size : item.dims) size = size.depends_on_data() ? Size() : size;
  Inferred result = Inferred::container(value.kind, std::move(item), value.contents->length);
  result.element = value.element;
  return result;
}

bool is_same_type(const Inferred& a, const Inferred& b) {
  if (a.kind != b.kind || a.element != b.element || a.is_ranked != b.is_ranked || a.dims != b.dims)
    return false;
  if (!a.contents || !b.contents) return a.contents == b.contents;
  return a.contents->length == b.contents->length &&
         is_same_type(a.contents->item, b.contents->item);
}

// One value that a loop carries from each iteration to the next.
struct Carried {
  // Returns whether the type had to change to allow for `next`.
  bool widen(ShapeCall& call, Inferred& type, const Inferred& next) {
    Inferred wider = varying(common_type(type, without_iteration_symbols(next)));
    is_widened.resize(wider.dims.size());
    for (std::size_t i = 0; i < wider.dims.size(); ++i) {
      if (wider.dims[i].is_known() || !type.dims[i].is_known() || !next.dims[i].is_known())
        continue;
      wider.dims[i] = is_widened[i] ? type.dims[i] : call.data_size();
      is_widened[i] = true;
    }
    return !is_same_type(std::exchange(type, wider), wider);
  }

  // After the last iteration, the sizes that change are not those of any iteration's start.
  Inferred final_type(ShapeCall& call, Inferred type) const {
    for (std::size_t i = 0; i < type.dims.size() && i < is_widened.size(); ++i) {
      if (is_widened[i] && type.dims[i].is_known()) type.dims[i] = call.data_size();
    }
    return type;
  }

  std::vector<bool> is_widened;
};

// What a body yields in each iteration, stacked along a new axis.
Inferred stacked(const ShapeCall& call, const Inferred& item, std::int64_t axis,
                 const Size& count) {
  Inferred all = item.type();
  if (all.is_ranked)
    all.dims.insert(all.dims.begin() + static_cast<std::ptrdiff_t>(call.axis(axis, all.rank() + 1)),
                    count);
  return all;
}

Inferred without_axis(const ShapeCall& call, const Inferred& value, std::int64_t axis) {
  Inferred slice = varying(value);
  if (slice.is_ranked)
    slice.dims.erase(slice.dims.begin() +
                     static_cast<std::ptrdiff_t>(call.axis(axis, slice.rank())));
  return slice;
}

// The result of an If whose condition is not decided.
Inferred either(ShapeCall& call, const Size& condition, const Inferred& a, const Inferred& b) {
  Inferred result = common_type(a, b);
  for (std::size_t i = 0; i < result.dims.size(); ++i) {
    if (result.dims[i].is_known() || !a.dims[i].is_known() || !b.dims[i].is_known()) continue;
    result.dims[i] = call.input().depends_on_data || condition.depends_on_data()
                         ? call.data_size()
                         : dialects::choose(condition, a.dims[i], b.dims[i]);
  }
  if (a.elements && b.elements && result.is_small()) {
    result.elements.emplace();
    for (std::size_t i = 0; i < a.elements->size() && i < b.elements->size(); ++i)
      result.elements->push_back(dialects::choose(condition, (*a.elements)[i], (*b.elements)[i]));
  }
  return result;
}

}  // namespace

bool Inference::infer_control_flow(ShapeCall& call) {
  const Node& node = call.node;
  for (const Subgraph& callee : node.subgraphs) {
    if (model_[callee.graph].role != Graph::Role::function) continue;
    infer_call(call, callee.graph);
    return true;
  }
  if (!node.domain.empty() || operators_.kind(node) != OperatorKind::control_flow) return false;
  if (node.op == "If") {
    infer_if(call);
  } else if (graph_named(call, "body") != GraphId::none) {
    if (node.op == "Loop") infer_loop(call);
    if (node.op == "Scan") infer_scan(call);
    if (node.op == "SequenceMap") infer_sequence_map(call);
  }
  return true;
}

void Inference::infer_call(ShapeCall& call, GraphId function) {
  std::vector<Attribute> arguments;
  for (const Attribute& parameter : model_[function].attributes) {
    const AttributeValue* given = call.attribute(parameter.name);
    arguments.push_back({parameter.name, given != nullptr ? *given : parameter.value});
  }
  std::vector<std::optional<Inferred>> inputs(call.input_count());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (call.has_input(i)) inputs[i] = call.input(i);
  }
  const Frame caller = std::exchange(frame_, {function, arguments, frame_.depth});
  std::vector<Inferred> results = infer_graph(function, std::move(inputs));
  frame_ = caller;
  for (std::size_t i = 0; i < results.size(); ++i) call.output(i) = std::move(results[i]);
}

std::optional<std::vector<Inferred>> Inference::infer_optional_graph(
    GraphId id, const std::vector<Inferred>& inputs) {
  const std::size_t assumptions = symbols_.table.assumption_count();
  const auto findings = std::ssize(findings_);
  std::vector<Inferred> results = infer_graph(id, {inputs.begin(), inputs.end()});
  symbols_.table.forget_since(assumptions);
  const bool can_run =
      std::none_of(findings_.begin() + findings, findings_.end(),
                   [](const Finding& finding) { return finding.kind == Finding::Kind::conflict; });
  findings_.resize(static_cast<std::size_t>(findings));
  return can_run ? std::optional(std::move(results)) : std::nullopt;
}

void Inference::infer_if(ShapeCall& call) {
  const GraphId then_branch = graph_named(call, "then_branch");
  const GraphId else_branch = graph_named(call, "else_branch");
  if (then_branch == GraphId::none || else_branch == GraphId::none) return;
  const Size condition = call.scalar(0).integer();
  std::optional<std::vector<Inferred>> a;
  std::optional<std::vector<Inferred>> b;
  if (condition.number()) {
    infer_optional_graph(condition.is(0) ? then_branch : else_branch, {});
    a = infer_graph(condition.is(0) ? else_branch : then_branch, {});
  } else {
    a = infer_optional_graph(then_branch, {});
    b = infer_optional_graph(else_branch, {});
    // If neither can run, this reports why for one of them.
    if (!a && !b) a = infer_graph(then_branch, {});
    if (!a) std::swap(a, b);
  }
  for (std::size_t i = 0; a && i < a->size() && (!b || i < b->size()); ++i)
    call.output(i) = b ? either(call, condition, (*a)[i], (*b)[i]) : (*a)[i];
}

std::vector<Inferred> Inference::infer_to_fixed_point(ShapeCall& call, GraphId body,
                                                      std::vector<Inferred>& inputs,
                                                      std::size_t first_input,
                                                      std::size_t first_result, std::size_t count) {
  std::vector<Carried> carried(count);
  const std::size_t assumptions = symbols_.table.assumption_count();
  const std::size_t findings = findings_.size();
  for (int pass = 1;; ++pass) {
    findings_.resize(findings);
    std::vector<Inferred> results = infer_graph(body, {inputs.begin(), inputs.end()});
    symbols_.table.forget_since(assumptions);
    results.resize(std::max(results.size(), first_result + count));
    bool has_changed = false;
    for (std::size_t i = 0; i < count; ++i) {
      Inferred& type = inputs[first_input + i];
      if (!carried[i].widen(call, type, results[first_result + i])) continue;
      has_changed = true;
      if (pass >= kMaxLoopPasses) type = {.depends_on_data = true};
    }
    if (has_changed) continue;
    for (std::size_t i = 0; i < count; ++i)
      call.output(i) = carried[i].final_type(call, inputs[first_input + i]);
    return results;
  }
}

void Inference::infer_loop(ShapeCall& call) {
  const GraphId body = graph_named(call, "body");
  const std::span<const Port> ports = model_[body].inputs;
  if (call.input_count() < 2 || ports.size() != call.input_count()) return;
  const std::size_t count = call.input_count() - 2;
  // ONNX Runtime passes the counter and the condition as vectors if the body declares them so.
  const auto scalar = [&](std::size_t i, ElementType element) {
    return varying(
        Inferred::tensor(element, Sizes(std::min<std::size_t>(ports[i].type.dims.size(), 1), 1)));
  };
  std::vector<Inferred> inputs{scalar(0, ElementType::int64), scalar(1, ElementType::boolean)};
  inputs[1].elements = {{Size(1)}};
  inputs[1].depends_on_data = false;
  for (std::size_t i = 0; i < count; ++i)
    inputs.push_back(varying(without_iteration_symbols(call.input(i + 2))));

  const Size starts = call.has_input(1) ? call.scalar(1).integer() : 1;
  const Size limit = call.scalar(0).integer();
  const std::size_t findings = findings_.size();
  const std::vector<Inferred> results = infer_to_fixed_point(call, body, inputs, 2, 1, count);
  if (starts.is(0) || limit.is(0)) findings_.resize(findings);
  if (results.size() == count + 1) return;
  const bool runs_to_limit =
      starts.is(1) && only_element(results[0], model_).is(1) && limit.is_known();
  const Size trips = runs_to_limit ? max(limit, 0) : call.data_size();
  for (std::size_t i = count + 1; i < results.size(); ++i)
    call.output(i - 1) = stacked(call, results[i], 0, trips);
}

void Inference::infer_scan(ShapeCall& call) {
  // In opset 8 the first operand holds sequence lengths, and all others have a batch axis first.
  const bool has_batch = call.opset < 9;
  const std::size_t first = has_batch ? 1 : 0;
  const auto scanned = static_cast<std::size_t>(call.integer("num_scan_inputs", 0));
  if (scanned == 0 || call.input_count() < first || scanned > call.input_count() - first) return;
  const std::size_t count = call.input_count() - first - scanned;
  dialects::Integers axes = call.integers("scan_input_axes");
  axes.resize(scanned);

  std::vector<Inferred> inputs;
  Size trips;
  for (std::size_t i = 0; i < count + scanned; ++i) {
    Inferred& input = inputs.emplace_back(varying(call.input(first + i)));
    if (has_batch) input = without_axis(call, input, 0);
    if (i < count) continue;
    trips = call.agree(trips, input.dim(axes[i - count]), "the lengths of the scanned axes");
    input = without_axis(call, input, axes[i - count]);
  }
  const std::vector<Inferred> results =
      infer_to_fixed_point(call, graph_named(call, "body"), inputs, 0, 0, count);
  axes = call.integers("scan_output_axes");
  axes.resize(results.size() - count);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (i >= count) call.output(i) = stacked(call, results[i], axes[i - count], trips);
    if (has_batch) call.output(i) = stacked(call, call.output(i), 0, call.input(first).dim(0));
  }
}

void Inference::infer_sequence_map(ShapeCall& call) {
  std::vector<Inferred> inputs;
  for (std::size_t i = 0; i < call.input_count(); ++i) {
    const Inferred& operand = call.input(i);
    inputs.push_back(operand.kind == Type::Kind::sequence && operand.contents
                         ? varying(operand.contents->item)
                         : operand);
  }
  const Size length = call.input().contents ? call.input().contents->length : Size();
  const std::vector<Inferred> results =
      infer_to_fixed_point(call, graph_named(call, "body"), inputs, 0, 0, 0);
  for (std::size_t i = 0; i < results.size(); ++i)
    call.output(i) =
        without_iteration_symbols(Inferred::container(Type::Kind::sequence, results[i], length));
}

}  // namespace irlens::shapes
