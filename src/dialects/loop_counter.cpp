#include "dialects/loop_counter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dialects/default_inputs.h"
#include "dialects/mlir.h"
#include "irlens/error.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/tensor_values.h"

namespace irlens {
namespace {

// What an operator does to one integer or Boolean. The number of a comparison is a bit set of the
// outcomes that it accepts: less, equal and greater.
enum class ScalarOp : std::uint8_t {
  other = 0,
  less = 1,
  equal = 2,
  less_equal = 3,
  greater = 4,
  not_equal = 5,
  greater_equal = 6,
  compare,
  copy,
  cast,
  add,
  subtract,
  logical_and,
  logical_not,
  size,
  gather,
  tuple,
  item,
};

constexpr std::pair<ScalarOp, std::string_view> kScalarOps[] = {
    {ScalarOp::less, " Less LESS lt LT "},
    {ScalarOp::equal, " Equal EQUAL eq EQ "},
    {ScalarOp::less_equal, " LessOrEqual LESS_EQUAL le LE "},
    {ScalarOp::greater, " Greater GREATER gt GT "},
    {ScalarOp::not_equal, " NOT_EQUAL ne NE "},
    {ScalarOp::greater_equal, " GreaterOrEqual GREATER_EQUAL ge GE "},
    {ScalarOp::compare, " compare STABLEHLO_COMPARE "},
    {ScalarOp::copy,
     " Identity IDENTITY Reshape RESHAPE reshape Squeeze SQUEEZE Unsqueeze EXPAND_DIMS copy clone"
     " detach detach_ lift_fresh_copy "},
    {ScalarOp::cast, " Cast CAST convert Bool Int item "},
    {ScalarOp::add, " Add ADD add STABLEHLO_ADD "},
    {ScalarOp::subtract, " Sub SUB sub subtract STABLEHLO_SUBTRACT "},
    {ScalarOp::logical_and, " And LOGICAL_AND and logical_and __and__ STABLEHLO_AND "},
    {ScalarOp::logical_not, " Not LOGICAL_NOT not logical_not __not__ "},
    {ScalarOp::size, " size sym_size "},
    {ScalarOp::gather, " Gather "},
    {ScalarOp::tuple, " tuple "},
    {ScalarOp::item, " get-tuple-element "},
};

ScalarOp scalar_op_named(std::string_view name) {
  const std::string word = ' ' + std::string(name) + ' ';
  for (const auto& [step, names] : kScalarOps) {
    if (names.find(word) != std::string_view::npos) return step;
  }
  return ScalarOp::other;
}

std::string_view word_in(const Node& node, std::string_view attribute) {
  const auto* word = find<Verbatim>(node.attributes, attribute);
  return word == nullptr ? "" : word->text;
}

ScalarOp scalar_op_of(const Node& node) {
  if (node.kind == Node::Kind::alias && node.outputs.size() == 1) return ScalarOp::copy;
  const std::string_view name = bare_op(node.op);
  const bool is_torch = node.op.starts_with("aten.") || node.op.starts_with("aten::") ||
                        node.op.starts_with("executorch_prim::");
  if (!node.domain.empty() || !node.subgraphs.empty() ||
      (name != node.op && !is_torch && dialects::stablehlo_name(node.op).empty()))
    return ScalarOp::other;
  // These change a sum, and PyTorch's `copy` yields its second operand.
  const std::string_view activation = word_in(node, "fused_activation_function");
  const auto alpha = std::ranges::find(node.attributes, "alpha", &Attribute::name);
  const auto* factor = find<std::int64_t>(node.attributes, "alpha");
  if ((!activation.empty() && activation != "NONE") || (is_torch && name == "copy") ||
      (alpha != node.attributes.end() && (factor == nullptr || *factor != 1)))
    return ScalarOp::other;
  const ScalarOp step = scalar_op_named(name);
  if (step != ScalarOp::compare) return step;
  return scalar_op_named(
      word_in(node, node.op == "compare" ? "direction" : "comparison_direction"));
}

bool is_counter_type(ElementType element) {
  return element == ElementType::int32 || element == ElementType::int64;
}

// Counters are at least this wide, so within it none has wrapped around.
bool fits_counter(double number) { return std::abs(number) <= INT32_MAX; }

// A caller may replace an input's default, and a program may change its buffers.
bool may_change(const Model& model, ValueId id) {
  const auto* role = find<std::string_view>(model[id].metadata, keys::kRole);
  if (role != nullptr &&
      (role->starts_with("buffer") || *role == "initial state" || *role == "variable"))
    return true;
  const auto inputs = model[model[id].graph].inputs;
  return has_default_inputs(model) && std::ranges::find(inputs, id, &Port::value) != inputs.end();
}

std::optional<std::int64_t> stored_number(const Model& model, ValueId id) {
  const Type& type = model[model[id].tensor].type;
  if (type.element_count() != 1 || may_change(model, id) ||
      (!is_counter_type(type.element) && type.element != ElementType::boolean))
    return std::nullopt;
  try {
    const Scalar number = TensorValues(model, model[id].tensor).at(0);
    if (const auto* flag = std::get_if<bool>(&number)) return *flag ? 1 : 0;
    return std::get<std::int64_t>(number);
  } catch (const Error&) {
    return std::nullopt;
  }
}

ValueId operand_at(const Node& node, std::size_t index) {
  return index < node.inputs.size() ? node.inputs[index].value : ValueId::none;
}

std::size_t input_index(const Model& model, ValueId id) {
  const auto inputs = model[model[id].graph].inputs;
  return static_cast<std::size_t>(std::ranges::find(inputs, id, &Port::value) - inputs.begin());
}

bool is_tuple(const Type& type) { return type.kind == Type::Kind::sequence; }

}  // namespace

std::optional<std::uint64_t> static_extent(const Model& model, ValueId value, std::int64_t axis) {
  if (value == ValueId::none) return std::nullopt;
  const auto dims = model[value].type.dims;
  if (axis < 0) axis += std::ssize(dims);
  if (axis < 0 || axis >= std::ssize(dims)) return std::nullopt;
  const Dim& dim = dims[static_cast<std::size_t>(axis)];
  return dim.is_static() ? std::optional(static_cast<std::uint64_t>(dim.size)) : std::nullopt;
}

LoopCounter::LoopCounter(const Model& model, const Node& loop, std::size_t body)
    : model_(model),
      loop_(loop),
      control_(control_of(model, loop)),
      body_(loop.subgraphs[body].graph),
      initial_values_(passed_operands(model, loop, body)) {}

bool LoopCounter::is_state(const Ref& ref) const {
  const Value& value = model_[ref.value];
  return value.kind == Value::Kind::input && ref.call == nullptr &&
         std::ranges::count(loop_.subgraphs, value.graph, &Subgraph::graph) > 0;
}

// HLO returns one tuple, which the reader unpacks where nothing uses it whole.
std::optional<LoopCounter::Ref> LoopCounter::result_of(GraphId graph, std::size_t index,
                                                       const CallFrame* call) const {
  const auto results = model_[graph].outputs;
  if (results.size() == 1 && is_tuple(model_[results[0].value].type))
    return Ref{results[0].value, index, call};
  if (index >= results.size()) return std::nullopt;
  return Ref{results[index].value, std::nullopt, call};
}

// From a graph's input to what its caller passes.
std::optional<LoopCounter::Ref> LoopCounter::leave_graph(const Ref& ref) const {
  const GraphId graph = model_[ref.value].graph;
  const NodeId parent = model_[graph].parent;
  if (ref.call == nullptr && parent == NodeId::none) return std::nullopt;
  const Node& caller = ref.call != nullptr ? *ref.call->node : model_[parent];
  const Control control = control_of(model_, caller);
  const auto called = std::ranges::find(caller.subgraphs, graph, &Subgraph::graph);
  if (called == caller.subgraphs.end() || (control != Control::call && control != Control::branch))
    return std::nullopt;
  const std::vector<ValueId> passed =
      passed_operands(model_, caller, static_cast<std::size_t>(called - caller.subgraphs.begin()));
  const std::size_t index = input_index(model_, ref.value);
  if (index >= passed.size()) return std::nullopt;
  return Ref{passed[index], ref.item, ref.call != nullptr ? ref.call->outer : nullptr};
}

// Follows a value back through copies, tuples and calls, to a constant, a loop-carried variable or
// a node that computes it.
std::optional<LoopCounter::Ref> LoopCounter::definition_of(Ref ref) {
  for (; ref.value != ValueId::none && steps_left_ > 0; --steps_left_) {
    const Value& value = model_[ref.value];
    if (value.tensor != TensorId::none || is_state(ref)) break;
    if (value.producer == NodeId::none) {
      ref = leave_graph(ref).value_or(Ref());
      continue;
    }
    const Node& node = model_[value.producer];
    const auto result =
        static_cast<std::size_t>(std::ranges::find(node.outputs, ref.value) - node.outputs.begin());
    const bool is_whole = node.outputs.size() == 1 && is_tuple(value.type);
    const ScalarOp step = scalar_op_of(node);
    if (step == ScalarOp::copy) {
      ref.value = operand_at(node, 0);
    } else if (const auto* index = find<std::int64_t>(node.attributes, "index");
               step == ScalarOp::item && index != nullptr && !ref.item) {
      ref = {operand_at(node, 0), static_cast<std::size_t>(*index), ref.call};
    } else if (is_whole != ref.item.has_value()) {
      return std::nullopt;
    } else if (step == ScalarOp::tuple) {
      ref = {operand_at(node, ref.item.value_or(result)), std::nullopt, ref.call};
    } else if (node.subgraphs.size() == 1 && control_of(model_, node) == Control::call) {
      const CallFrame* call = &calls_.emplace_back(CallFrame{&node, ref.call});
      ref = result_of(node.subgraphs[0].graph, ref.item.value_or(result), call).value_or(Ref());
    } else {
      break;
    }
  }
  return ref.value != ValueId::none && --steps_left_ > 0 ? std::optional(ref) : std::nullopt;
}

// Solves for one loop-carried variable. After a trip, it must be its old value plus a constant
// step.
std::optional<LoopCounter::Affine> LoopCounter::state(const Ref& ref) {
  const std::size_t input = input_index(model_, ref.value);
  const std::size_t index = ref.item.value_or(input);
  if (input >= initial_values_.size() || (ref.item && initial_values_.size() != 1))
    return std::nullopt;
  if (loop_.op == "scf.for") return std::nullopt;
  if (control_ == Control::for_loop && index == 0) return Affine{.step = 1};
  const bool has_flag =
      control_ == Control::for_loop && loop_.inputs.size() == initial_values_.size();
  // A trip runs only while ONNX's condition holds.
  if (has_flag && index == 1) return Affine{.start = 1};
  if (solving_ == index) return Affine{.is_relative = true};
  const std::optional<Affine> first = affine_form({initial_values_[input], ref.item});
  if (!first || first->step != 0 || first->is_relative) return std::nullopt;

  const std::size_t result =
      control_ == Control::until_loop ? index + 1 : index - (has_flag ? 1 : 0);
  const std::optional<Ref> returned = result_of(body_, result, nullptr);
  // PyTorch's body does not return what it only reads.
  if (!returned) return loop_.op == "higher_order.while_loop" ? first : std::nullopt;
  const auto outer = std::exchange(solving_, index);
  const std::optional<Affine> next = affine_form(*returned);
  solving_ = outer;
  if (!next || next->step != 0) return std::nullopt;
  if (next->is_relative) return Affine{first->start, next->start};
  return next->start == first->start ? first : std::nullopt;
}

// One of two operands. PyTorch has the second as an attribute if it is a plain number.
std::optional<LoopCounter::Affine> LoopCounter::operand(const Ref& result, std::size_t index) {
  const Node& node = model_[model_[result.value].producer];
  std::optional<Affine> found;
  if (node.inputs.size() > 2) return found;
  if (index < node.inputs.size()) {
    found = affine_form({node.inputs[index].value, std::nullopt, result.call});
  } else if (index == 1) {
    for (const std::string_view name : {"other", "arg1", "b", "dim"}) {
      if (const auto* number = find<std::int64_t>(node.attributes, name)) found = Affine{*number};
    }
  }
  const bool fits = found && fits_counter(static_cast<double>(found->start)) &&
                    fits_counter(static_cast<double>(found->step));
  return fits ? found : std::nullopt;
}

// `x.size(axis)`, which ONNX spells Gather(Shape(x), axis).
std::optional<LoopCounter::Affine> LoopCounter::extent(const Ref& result) {
  const Node& node = model_[model_[result.value].producer];
  ValueId measured = operand_at(node, 0);
  if (scalar_op_of(node) == ScalarOp::gather) {
    const NodeId id = measured == ValueId::none ? NodeId::none : model_[measured].producer;
    if (id == NodeId::none || model_[id].op != "Shape" || !model_[id].domain.empty())
      return std::nullopt;
    for (const Attribute& bound : model_[id].attributes) {
      const auto* start = bound.value.as<std::int64_t>();
      if (bound.name != "start" || start == nullptr || *start != 0) return std::nullopt;
    }
    measured = operand_at(model_[id], 0);
  }
  const std::optional<Affine> axis = operand(result, 1);
  if (!axis || axis->step != 0 || axis->is_relative) return std::nullopt;
  const auto size = static_extent(model_, measured, axis->start);
  return size ? std::optional(Affine{static_cast<std::int64_t>(*size)}) : std::nullopt;
}

std::optional<LoopCounter::Affine> LoopCounter::affine_form(const Ref& start) {
  const std::optional<Ref> ref = definition_of(start);
  if (!ref) return std::nullopt;
  if (is_state(*ref)) return state(*ref);
  const Value& value = model_[ref->value];
  if (value.tensor != TensorId::none) {
    const auto number = stored_number(model_, ref->value);
    return number ? std::optional(Affine{*number}) : std::nullopt;
  }
  const Node& node = model_[value.producer];
  if (const auto* number = find<std::int64_t>(node.attributes, "value");
      number != nullptr && node.is_implied && node.inputs.empty())
    return Affine{*number};
  const ScalarOp step = scalar_op_of(node);
  if (step == ScalarOp::size || step == ScalarOp::gather) return extent(*ref);
  if (step == ScalarOp::cast)
    return is_counter_type(value.type.element) ? operand(*ref, 0) : std::nullopt;
  if (step != ScalarOp::add && step != ScalarOp::subtract) return std::nullopt;
  const std::optional<Affine> a = operand(*ref, 0);
  const std::optional<Affine> b = operand(*ref, 1);
  if (!a || !b || value.type.element == ElementType::boolean ||
      (b->is_relative && (a->is_relative || step == ScalarOp::subtract)))
    return std::nullopt;
  const int sign = step == ScalarOp::add ? 1 : -1;
  return Affine{a->start + (sign * b->start), a->step + (sign * b->step),
                a->is_relative || b->is_relative};
}

std::optional<std::uint64_t> LoopCounter::first_trip_with(const Ref& start, bool wanted) {
  const std::optional<Ref> ref = definition_of(start);
  if (!ref) return std::nullopt;
  const NodeId id = model_[ref->value].producer;
  const ScalarOp step = id == NodeId::none ? ScalarOp::other : scalar_op_of(model_[id]);
  const auto test = [&](std::size_t index, bool is_true) {
    return first_trip_with({operand_at(model_[id], index), std::nullopt, ref->call}, is_true);
  };
  if (step == ScalarOp::cast || step == ScalarOp::logical_not)
    return test(0, wanted == (step == ScalarOp::cast));
  if (step == ScalarOp::logical_and && !wanted) {
    const auto a = test(0, false);
    const auto b = test(1, false);
    return a && b ? std::min(a, b) : std::nullopt;
  }
  // Any other number counts as true unless it is 0.
  const bool compares = step >= ScalarOp::less && step <= ScalarOp::greater_equal;
  const std::optional<Affine> a = compares ? operand(*ref, 0) : affine_form(*ref);
  const std::optional<Affine> b = compares ? operand(*ref, 1) : Affine();
  if (!a || !b || !fits_counter(static_cast<double>(a->start))) return std::nullopt;
  const auto accepted = static_cast<unsigned>(compares ? step : ScalarOp::not_equal);
  const std::int64_t gap = a->start - b->start;
  const std::int64_t growth = a->step - b->step;
  // The sign of the difference changes only where the lines cross.
  const std::int64_t crossing = growth == 0 ? 0 : std::max<std::int64_t>(-gap / growth, 0);
  for (const std::int64_t trip : {std::int64_t{0}, crossing, crossing + 1}) {
    const std::int64_t difference = gap + (trip * growth);
    const ScalarOp sign = difference < 0   ? ScalarOp::less
                          : difference > 0 ? ScalarOp::greater
                                           : ScalarOp::equal;
    if (((accepted & static_cast<unsigned>(sign)) != 0) != wanted) continue;
    const auto fits = [trip](const Affine& side) {
      return fits_counter(static_cast<double>(side.start) +
                          (static_cast<double>(trip) * static_cast<double>(side.step)));
    };
    if (!fits(*a) || !fits(*b)) return std::nullopt;
    return static_cast<std::uint64_t>(trip);
  }
  // A counter that moves away from its limit gets there when it wraps around.
  return growth == 0 ? std::optional(kNever) : std::nullopt;
}

std::optional<std::uint64_t> LoopCounter::first_trip_with(ValueId test, bool wanted) {
  return first_trip_with(Ref{test}, wanted);
}

std::optional<std::int64_t> LoopCounter::fixed_number(ValueId value) {
  const std::optional<Affine> found = affine_form({value});
  return found ? std::optional(found->start) : std::nullopt;
}

}  // namespace irlens
