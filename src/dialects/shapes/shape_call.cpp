#include "dialects/shapes/shape_call.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "dialects/call.h"
#include "dialects/onnx_types.h"
#include "dialects/shapes/data_symbols.h"
#include "model/attribute_lookup.h"
#include "model/element_type.h"

namespace irlens::dialects {
namespace {

// Longer integer tensors that depend on data are hardly ever sizes.
constexpr std::size_t kMaxElementSymbols = 8;

}  // namespace

ShapeCall::ShapeCall(const Model& described, NodeId id, std::int64_t version, Attributes arguments,
                     std::span<Inferred* const> operands, std::span<Inferred> results,
                     DataSymbols& symbols)
    : model(described),
      node(described[id]),
      opset(version),
      id_(id),
      arguments_(arguments),
      operands_(operands),
      results_(results),
      symbols_(symbols) {}

const Inferred& ShapeCall::input(std::size_t i) const {
  static const Inferred unknown;
  return has_input(i) ? *operands_[i] : unknown;
}

const Elements* ShapeCall::elements(std::size_t i) {
  if (!has_input(i)) return nullptr;
  Inferred& operand = *operands_[i];
  has_read_data_ = has_read_data_ || operand.depends_on_data;
  if (!operand.elements && operand.is_small()) {
    const auto count = static_cast<std::size_t>(operand.element_count().constant());
    const bool is_integer = traits(operand.element).encoding == Encoding::signed_integer;
    if (count == 0) {
      operand.elements.emplace();
    } else if (operand.stored != TensorId::none) {
      operand.elements = stored_elements(model, std::exchange(operand.stored, TensorId::none));
    } else if (const auto& run = operand.progression) {
      Elements& all = operand.elements.emplace();
      while (all.size() < count)
        all.push_back(
            convert(run->start + run->step * all.size(), ElementType::unknown, operand.element));
    } else if (operand.depends_on_data && is_integer && count <= kMaxElementSymbols) {
      Elements& all = operand.elements.emplace();
      while (all.size() < count) all.emplace_back(symbols_.new_element());
    }
    if (operand.elements && operand.elements->size() != count) operand.elements.reset();
  }
  return operand.elements ? &*operand.elements : nullptr;
}

std::optional<Sizes> ShapeCall::sizes(std::size_t i) {
  const Elements* known = elements(i);
  if (known == nullptr) {
    if (!input(i).is_small()) return std::nullopt;
    return Sizes(static_cast<std::size_t>(input(i).element_count().constant()));
  }
  Sizes all;
  all.reserve(known->size());
  for (const Element& element : *known)
    all.push_back(refined(convert(element, input(i).element, ElementType::int64).integer()));
  return all;
}

Element ShapeCall::scalar(std::size_t i) {
  const Elements* known = elements(i);
  if (known == nullptr || known->size() != 1) return {};
  Element element = known->front();
  element.numerator = refined(element.numerator);
  return element;
}

const AttributeValue* ShapeCall::attribute(std::string_view name) const {
  const AttributeValue* value = entry_named(node.attributes, name);
  if (const Reference* reference = value != nullptr ? value->as<Reference>() : nullptr)
    value = entry_named(arguments_, reference->name);
  return value != nullptr && value->as<std::monostate>() == nullptr ? value : nullptr;
}

std::int64_t ShapeCall::integer(std::string_view name, std::int64_t if_absent) const {
  const AttributeValue* value = attribute(name);
  if (value == nullptr) return if_absent;
  if (const auto* number = value->as<std::int64_t>()) return *number;
  conflict(concat("its attribute ", name, " is not an integer"));
}

Size ShapeCall::size(std::string_view name) const {
  return attribute(name) != nullptr ? Size(integer(name, 0)) : Size();
}

std::string_view ShapeCall::text(std::string_view name) const { return text_of(attribute(name)); }

Integers ShapeCall::integers(std::string_view name) const {
  const AttributeValue* value = attribute(name);
  if (value == nullptr) return {};
  std::optional<Integers> numbers = integers_of(*value);
  if (!numbers) conflict(concat("its attribute ", name, " is not a list of integers"));
  return std::move(*numbers);
}

std::optional<Sizes> ShapeCall::sizes(std::string_view name, std::size_t operand) {
  if (has_input(operand)) return sizes(operand);
  const Integers numbers = integers(name);
  return Sizes(numbers.begin(), numbers.end());
}

std::optional<Integers> ShapeCall::integers(std::string_view name, std::size_t operand) {
  if (!has_input(operand)) return integers(name);
  const std::optional<Sizes> given = sizes(operand);
  return given ? numbers_of(*given) : std::nullopt;
}

std::size_t ShapeCall::axis(std::int64_t given, std::int64_t rank) const {
  if (given < -rank || given >= rank)
    conflict(concat("axis ", given, " is out of range for rank ", rank));
  return static_cast<std::size_t>(given < 0 ? given + rank : given);
}

Inferred& ShapeCall::output(std::size_t i) {
  return i < results_.size() ? results_[i] : unused_result_;
}

void ShapeCall::set_dims(Sizes dims) { set(0, output().element, std::move(dims)); }

void ShapeCall::set(std::size_t i, ElementType element, Sizes dims) {
  Inferred& result = output(i);
  result.kind = Type::Kind::tensor;
  result.element = element;
  result.is_ranked = std::ssize(dims) <= kMaxRank;
  if (result.is_ranked) result.dims = std::move(dims);
}

void ShapeCall::set_dims_like(const Inferred& like) {
  if (like.is_ranked) set_dims(like.dims);
}

void ShapeCall::reshape_to(Sizes dims) {
  set_dims(std::move(dims));
  output().progression = input().progression;
  if (!output().is_small() || !output().element_count().is(input().element_count())) return;
  if (const Elements* known = elements(0)) output().elements = *known;
}

Size ShapeCall::data_size() { return symbols_.new_size(id_); }

Size ShapeCall::broadcast(const Size& a, const Size& b) {
  if (a == b || b.is(1)) return a;
  if (a.is(1)) return b;
  if (is_different(a, 1)) return a.number() || !b.number() ? a : b;
  if (is_different(b, 1)) return b;
  // Either may be the one that is 1. Only data makes an empty tensor likely.
  if (!a.depends_on_data() && !b.depends_on_data()) return max(a, b);
  if (!a.is_known() || !b.is_known()) return {};
  if (is_at_least(b, a) && is_at_least(a, min(b, 1))) return b;
  if (is_at_least(a, b) && is_at_least(b, min(a, 1))) return a;
  return symbols_.size_for(max(a, b) * min(min(a, b), 1), id_);
}

Sizes ShapeCall::broadcast(const Sizes& a, const Sizes& b) {
  Sizes result = a.size() >= b.size() ? a : b;
  const Sizes& other = a.size() >= b.size() ? b : a;
  for (std::size_t i = 0; i < other.size(); ++i) {
    Size& size = result[result.size() - other.size() + i];
    if (size != other[i] && is_different(size, 1) && is_different(other[i], 1) &&
        is_different(size, other[i]))
      conflict(concat("cannot broadcast ", to_string(a), " with ", to_string(b)));
    size = broadcast(size, other[i]);
  }
  return result;
}

Inferred ShapeCall::broadcast(const Inferred& a, const Inferred& b) {
  if (!a.is_ranked || !b.is_ranked) return Inferred::tensor(a.element);
  return Inferred::tensor(a.element, broadcast(a.dims, b.dims));
}

Size ShapeCall::agree(const Size& a, const Size& b, std::string_view what) const {
  if (a == b) return a;
  if (is_different(a, b)) {
    std::vector<std::string> shapes;
    for (const Inferred* operand : operands_) {
      if (operand != nullptr) shapes.push_back(operand->is_ranked ? to_string(operand->dims) : "?");
    }
    conflict(concat(what, " differ: ", to_string(a), " and ", to_string(b),
                    ", in operands of shapes ", join_some(shapes, 4)));
  }
  const bool is_b_better =
      !a.is_known() || b.number() || (a.depends_on_data() && b.is_known() && !b.depends_on_data());
  return is_b_better ? b : a;
}

void ShapeCall::require_equal(const Size& a, const Size& b) {
  const auto [variable, number] = a.is_symbolic() ? std::pair(a, b) : std::pair(b, a);
  if (!variable.is_symbolic() || variable.depends_on_data() || !number.number()) return;
  requirement_ = concat(to_string(variable), " is ", to_string(number));
}

void ShapeCall::require_same(const Size& a, const Size& b, std::string_view what) {
  agree(a, b, what);
  require_equal(a, b);
}

void ShapeCall::assume_at_least(const Size& size, std::int64_t low) {
  symbols_.table.assume_at_least(size, low);
}

void ShapeCall::conflict(std::string message) { throw ShapeConflict{std::move(message)}; }

ElementType ElementRule::apply(const ShapeCall& call) const {
  const AttributeValue* named = attribute.empty() ? nullptr : call.attribute(attribute);
  // ONNX's code 0 leaves the type undefined.
  if (named != nullptr && (named->as<std::int64_t>() == nullptr || *named->as<std::int64_t>() != 0))
    return onnx_element_type(*named);
  return call.has_input(operand) ? call.input(operand).element : otherwise;
}

const ShapeRow* find_shape_row(std::initializer_list<ShapeTable> tables, std::string_view name) {
  for (const ShapeTable table : tables) {
    for (const ShapeRow& rule : table) {
      if (has_word(rule.names, name)) return &rule;
    }
  }
  return nullptr;
}

std::optional<Integers> numbers_of(const Sizes& sizes) {
  Integers numbers;
  numbers.reserve(sizes.size());
  for (const Size& size : sizes) {
    if (!size.number()) return std::nullopt;
    numbers.push_back(size.constant());
  }
  return numbers;
}

}  // namespace irlens::dialects
