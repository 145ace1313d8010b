// Shape rules for operators that make a tensor from attributes or sizes.
#include <cmath>

#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {
namespace {

// Only inside a function, where the value is a parameter. Readers attach any other's tensor.
void constant_node(ShapeCall& call) {
  for (const Attribute& given : call.node.attributes) {
    const AttributeValue* value = call.attribute(given.name);
    if (value == nullptr) continue;
    if (const auto* stored = value->as<TensorId>()) {
      call.output() = Inferred::of_tensor(call.model, *stored);
      return;
    }
    const List* list = value->as<List>();
    Elements elements;
    for (const AttributeValue& item : list != nullptr ? list->items : std::span(value, 1)) {
      Element& element = elements.emplace_back();
      if (const auto* number = item.as<std::int64_t>()) element = Size(*number);
      if (const auto* number = item.as<float>()) element = Element::of_real(*number);
    }
    const ElementType numbers =
        given.name.starts_with("value_int") ? ElementType::int64 : ElementType::float32;
    call.set(0, given.name.starts_with("value_string") ? ElementType::string : numbers,
             list != nullptr ? Sizes{elements.size()} : Sizes());
    if (call.output().is_small()) call.output().elements = std::move(elements);
  }
}

void constant_of_shape(ShapeCall& call) {
  Element fill = Element::of_real(0);
  if (const AttributeValue* value = call.attribute("value")) {
    const auto* stored = value->as<TensorId>();
    const Inferred given =
        stored != nullptr ? Inferred::of_tensor(call.model, *stored) : Inferred();
    call.output().element = given.element;
    fill = given.element_count().is(1)
               ? stored_elements(call.model, *stored).value_or(Elements(1))[0]
               : Element();
  }
  const std::optional<Sizes> dims = call.sizes(0);
  if (!dims) return;
  call.set_dims(*dims);
  Inferred& result = call.output();
  if (fill.real && *fill.real != std::trunc(*fill.real)) {
    if (result.is_small())
      result.elements.emplace(static_cast<std::size_t>(result.element_count().constant()), fill);
    return;
  }
  result.progression = {convert(fill, result.element, ElementType::int64).integer(), 0};
}

void from_shape_attribute(ShapeCall& call) {
  const Integers dims = call.integers("shape");
  call.set_dims({dims.begin(), dims.end()});
}

void multinomial(ShapeCall& call) {
  call.set_dims({call.input().dim(0), call.integer("sample_size", 1)});
}

constexpr ElementRule kStatedOrFloat{"dtype", ElementRule::kNoOperand, ElementType::float32};

constexpr ShapeRow kGeneratorRows[] = {
    {"Constant", constant_node},
    {"ConstantOfShape", constant_of_shape, always(ElementType::float32)},
    {"Range", range},
    {"Bernoulli EyeLike RandomNormalLike RandomUniformLike", same_shape, {"dtype"}},
    {"RandomNormal RandomUniform", from_shape_attribute, kStatedOrFloat},
    {"Multinomial", multinomial, {"dtype", ElementRule::kNoOperand, ElementType::int32}},
    {"DequantizePacked",
     from_shape_attribute,
     {"output_dtype", ElementRule::kNoOperand, ElementType::float32}},
};

}  // namespace

constinit const ShapeTable kGenerators = kGeneratorRows;

void range(ShapeCall& call) {
  const ElementType type = call.input().element;
  const Element start = call.scalar(0);
  const Element step =
      call.has_input(2) ? call.scalar(2) : convert(Size(1), ElementType::unknown, type);
  const Element span = subtract(call.scalar(1), start, type);
  if (!is_floating(type)) {
    call.set_dims({max(ceil_div(span.integer(), step.integer()), 0)});
    call.output().progression = {start.integer(), step.integer()};
    return;
  }
  const auto count_in = [&](ElementType precision) {
    return convert(round_up(divide(span, step, precision), precision), precision,
                   ElementType::int64)
        .integer();
  };
  // Runtimes divide in either precision.
  const Size count = count_in(ElementType::float64);
  call.set_dims({count == count_in(ElementType::float32) ? max(count, 0) : Size()});
  if (!call.output().is_small()) return;
  Elements& all = call.output().elements.emplace();
  for (Element next = start;
       !count.is(all.size()) && all.size() < kMaxFollowedReals && count.constant() > 0;
       next = add(next, step, type))
    all.push_back(next);
}

}  // namespace irlens::dialects::onnx_rules
