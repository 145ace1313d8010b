// Shape rules for operators that work element by element.
#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {
namespace {

using Unary = Element (*)(const Element&, ElementType);
using Binary = Element (*)(const Element&, const Element&, ElementType);

// The operand's elements in the shape of the result. Missing if they are not followed.
std::optional<Elements> broadcast_elements(ShapeCall& call, std::size_t operand) {
  const Inferred& result = call.output();
  const Elements* known = result.is_small() ? call.elements(operand) : nullptr;
  if (known == nullptr || call.input(operand).rank() > result.rank()) return std::nullopt;
  if (result.element_count().is(known->size())) return *known;
  if (known->empty()) return std::nullopt;
  Elements all;
  for (const std::size_t index : broadcast_indices(call.input(operand).dims, result.dims))
    all.push_back(index < known->size() ? (*known)[index] : Element());
  return all;
}

// Before opset 7 the result has the first operand's shape, and an attribute aligns the second.
bool has_legacy_broadcast(const ShapeCall& call) { return call.integer("broadcast", 0) != 0; }

void broadcast_all(ShapeCall& call) {
  if (has_legacy_broadcast(call)) return same_shape(call);
  broadcast_operands(call, 0, 1, call.input_count());
}

template <Unary compute>
void unary(ShapeCall& call) {
  same_shape(call);
  std::optional<Elements> all = broadcast_elements(call, 0);
  if (!all) return;
  for (Element& element : *all) element = compute(element, call.input().element);
  call.output().elements = std::move(all);
}

void fold_elements(ShapeCall& call, Binary compute) {
  std::optional<Elements> all =
      has_legacy_broadcast(call) ? std::nullopt : broadcast_elements(call, 0);
  for (std::size_t operand = 1; all && operand < call.input_count(); ++operand) {
    const std::optional<Elements> next = broadcast_elements(call, operand);
    if (!next) return;
    for (std::size_t i = 0; i < all->size(); ++i)
      (*all)[i] = compute((*all)[i], (*next)[i], call.input().element);
  }
  call.output().elements = std::move(all);
}

template <Binary compute>
void binary(ShapeCall& call) {
  broadcast_all(call);
  fold_elements(call, compute);
}

// The operand as a progression over the result's elements.
std::optional<Progression> progression_of(ShapeCall& call, std::size_t operand) {
  const Inferred& given = call.input(operand);
  if (given.progression && (given.progression->step.is(0) || given.dims == call.output().dims))
    return given.progression;
  if (!given.is_small() || !given.element_count().is(1)) return std::nullopt;
  return Progression{call.scalar(operand).integer(), 0};
}

// Positions are often a Range that is shifted or scaled.
template <Binary compute>
void linear(ShapeCall& call) {
  binary<compute>(call);
  const ElementType type = call.input().element;
  if ((!call.input(0).progression && !call.input(1).progression) || is_floating(type)) return;
  const std::optional<Progression> a = progression_of(call, 0);
  const std::optional<Progression> b = progression_of(call, 1);
  if (!a || !b || (compute == multiply && !a->step.is(0) && !b->step.is(0))) return;
  const Size first = compute(a->start, b->start, type).integer();
  const Size second = compute(a->start + a->step, b->start + b->step, type).integer();
  call.output().progression = {first, second - first};
}

Element constant(std::int64_t number, ElementType type) {
  return convert(Size(number), ElementType::unknown, type);
}

Element negate(const Element& a, ElementType type) { return subtract(constant(0, type), a, type); }
Element absolute(const Element& a, ElementType type) { return maximum(a, negate(a, type), type); }
Element relu(const Element& a, ElementType type) { return maximum(a, constant(0, type), type); }
Element reciprocal(const Element& a, ElementType type) {
  return divide(constant(1, type), a, type);
}
Element logical_not(const Element& a, ElementType /*type*/) { return Size(1) - a.integer(); }

Element sign(const Element& a, ElementType type) {
  const Size positive = less(Size(0), a, type).integer();
  return convert(positive - less(a, Size(0), type).integer(), ElementType::unknown, type);
}

Element greater(const Element& a, const Element& b, ElementType type) { return less(b, a, type); }

template <Binary compare>
Element opposite(const Element& a, const Element& b, ElementType type) {
  return logical_not(compare(a, b, type), type);
}

Element logical_and(const Element& a, const Element& b, ElementType /*type*/) {
  return a.integer().is(0) || b.integer().is(0) ? 0 : min(a.integer(), b.integer());
}

Element logical_or(const Element& a, const Element& b, ElementType /*type*/) {
  return a.integer().is(1) || b.integer().is(1) ? 1 : max(a.integer(), b.integer());
}

void mod(ShapeCall& call) {
  broadcast_all(call);
  fold_elements(call, call.integer("fmod", 0) != 0 ? remainder : modulo);
}

void where(ShapeCall& call) {
  broadcast_all(call);
  std::optional<Elements> all = broadcast_elements(call, 0);
  if (!all) return;
  const Elements unknown(all->size());
  const Elements if_true = broadcast_elements(call, 1).value_or(unknown);
  const Elements if_false = broadcast_elements(call, 2).value_or(unknown);
  for (std::size_t i = 0; i < all->size(); ++i)
    (*all)[i] = choose((*all)[i].integer(), if_true[i], if_false[i]);
  call.output().elements = std::move(all);
}

void clip(ShapeCall& call) {
  same_shape(call);
  std::optional<Elements> all = broadcast_elements(call, 0);
  if (!all) return;
  const ElementType type = call.input().element;
  const auto limit = [&](std::string_view name, std::size_t operand, Binary apply) {
    const AttributeValue* given = call.attribute(name);
    if (given == nullptr && !call.has_input(operand)) return;
    const float* number = given != nullptr ? given->as<float>() : nullptr;
    const Element bound = number != nullptr ? Element::of_real(*number) : call.scalar(operand);
    for (Element& element : *all) element = apply(element, bound, type);
  };
  limit("min", 1, maximum);
  limit("max", 2, minimum);
  call.output().elements = std::move(all);
}

void cast(ShapeCall& call) {
  same_shape(call);
  const ElementType from = call.input().element;
  const ElementType to = call.output().element;
  if (const auto& run = call.input().progression) {
    const bool keeps_numbers = to == ElementType::int32 || to == ElementType::int64 ||
                               to == ElementType::float32 || to == ElementType::float64;
    if (keeps_numbers) call.output().progression = run;
    if (to == ElementType::boolean && run->step.is(0))
      call.output().progression = {convert(run->start, from, to).integer(), 0};
  }
  // The result's type may allow fewer elements than the operand's.
  std::optional<Elements> all = broadcast_elements(call, 0);
  if (!all) return;
  for (Element& element : *all) element = convert(element, from, to);
  call.output().elements = std::move(all);
}

void identity(ShapeCall& call) { call.output() = call.input(); }

void dynamic_quantize(ShapeCall& call) {
  same_shape(call);
  call.set(1, ElementType::float32, {});
  call.set(2, ElementType::uint8, {});
}

constexpr ElementRule kBoolean = always(ElementType::boolean);

constexpr ShapeRow kElementwiseRows[] = {
    {"Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Cos Cosh CumProd Elu Erf Exp Expm1 "
     "GeGLU Gelu GroupNormalization HardSigmoid HardSwish Hardmax InstanceNormalization LRN "
     "LeakyRelu Log Log1p LogCumSumExp LogSoftmax LpNormalization MeanVarianceNormalization Mish "
     "PRelu ReverseSequence RotaryEmbedding Selu Shrink Sigmoid Sin Sinh Softmax Softplus Softsign "
     "SwiGLU Swish Tan Tanh TensorScatter ThresholdedRelu Trilu "
     "Affine ImageScaler ParametricSoftplus Scale ScaledTanh",
     same_shape},
    {"IsInf IsNaN RegexFullMatch", same_shape, kBoolean},
    {"Identity MemcpyFromHost MemcpyToHost", identity},
    {"Abs", unary<absolute>},
    {"Ceil", unary<round_up>},
    {"Floor", unary<round_down>},
    {"Neg", unary<negate>},
    {"Not", unary<logical_not>},
    {"Reciprocal", unary<reciprocal>},
    {"Relu", unary<relu>},
    {"Round", unary<round_to_even>},
    {"Sign", unary<sign>},
    {"Sqrt", unary<square_root>},
    {"Clip", clip},
    {"Dropout", dropout},

    {"BitShift BitwiseAnd BitwiseOr BitwiseXor Mean StringConcat", broadcast_all},
    {"Add", linear<add>},
    {"Sub", linear<subtract>},
    {"Mul", linear<multiply>},
    {"Sum", binary<add>},
    {"Div", binary<divide>},
    {"Pow", binary<power>},
    {"Min", binary<minimum>},
    {"Max", binary<maximum>},
    {"Mod", mod},
    {"And", binary<logical_and>, kBoolean},
    {"Or", binary<logical_or>, kBoolean},
    {"Xor", binary<opposite<equal>>, kBoolean},
    {"Equal", binary<equal>, kBoolean},
    {"Less", binary<less>, kBoolean},
    {"Greater", binary<greater>, kBoolean},
    {"LessOrEqual", binary<opposite<greater>>, kBoolean},
    {"GreaterOrEqual", binary<opposite<less>>, kBoolean},
    {"Where", where, like_operand(1)},

    {"Cast", cast, {"to", ElementRule::kNoOperand}},
    {"CastLike", cast, like_operand(1)},
    {"BitCast", same_shape, {"to", ElementRule::kNoOperand}},
    {"QuantizeLinear", same_shape, {"output_dtype", 2, ElementType::uint8}},
    {"DequantizeLinear", same_shape, {"output_dtype", 1}},
    {"DynamicQuantizeLinear", dynamic_quantize, always(ElementType::uint8)},
};

}  // namespace

constinit const ShapeTable kElementwise = kElementwiseRows;

void same_shape(ShapeCall& call) { call.set_dims_like(call.input()); }

void broadcast_operands(ShapeCall& call, std::size_t first, std::size_t stride, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (!call.input(first + i * stride).is_ranked) return;
  }
  if (count < 2) return call.set_dims_like(call.input(first));
  Sizes dims = call.broadcast(call.input(first).dims, call.input(first + stride).dims);
  for (std::size_t i = 2; i < count; ++i)
    dims = call.broadcast(dims, call.input(first + i * stride).dims);
  call.set_dims(std::move(dims));
}

void dropout(ShapeCall& call) {
  same_shape(call);
  call.output(1) = call.output();
  if (call.opset >= 10 || !call.node.domain.empty()) call.output(1).element = ElementType::boolean;
}

}  // namespace irlens::dialects::onnx_rules
