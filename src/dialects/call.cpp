#include "dialects/call.h"

#include <algorithm>

#include "base/strings.h"
#include "model/attribute_lookup.h"
#include "model/storage.h"
#include "model/tensor_values.h"

namespace irlens::dialects {
namespace {

constexpr Type kUnknownType;

// An exporter may leave an alias of a weight untyped.
const Type& type_of(const Model& model, ValueId id) {
  if (id == ValueId::none) return kUnknownType;
  const Value& value = model[id];
  if (value.type.known() || value.producer == NodeId::none) return value.type;
  const Node& producer = model[value.producer];
  const bool is_alias = producer.kind == Node::Kind::alias && !producer.inputs.empty() &&
                        producer.inputs[0].value != ValueId::none;
  return is_alias ? model[producer.inputs[0].value].type : value.type;
}

// TorchScript builds each list with a node.
std::vector<ValueId> values_of(const Call& call, Call::Argument argument) {
  const std::span<const Operand> operands = call.node.inputs;
  const bool are_named =
      std::ranges::any_of(operands, [](const Operand& each) { return !each.name.empty(); });
  const std::string numbered = concat("arg", argument.position);
  std::vector<ValueId> values;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const auto [value, name] = operands[i];
    const bool is_it = name.empty()
                           ? i == argument.position && (!are_named || call.node.attributes.empty())
                           : name == argument.name || name == numbered;
    if (!is_it || value == ValueId::none) continue;
    const NodeId producer = call.model[value].producer;
    if (producer == NodeId::none ||
        !has_word("prim::ListConstruct torch.prim.ListConstruct", call.model[producer].op)) {
      values.push_back(value);
      continue;
    }
    for (const Operand& item : call.model[producer].inputs) values.push_back(item.value);
  }
  return values;
}

std::optional<std::vector<std::int64_t>> constant_integers(const Model& model, ValueId id) {
  if (id == ValueId::none) return std::nullopt;
  const Value& value = model[id];
  if (value.tensor == TensorId::none) {
    const bool is_literal = value.producer != NodeId::none &&
                            model[value.producer].op == "prim::Constant" &&
                            model[value.producer].attributes.size() == 1;
    return is_literal ? integers_of(model[value.producer].attributes[0].value) : std::nullopt;
  }
  const Type& type = model[value.tensor].type;
  if (!is_in_memory(model, value.tensor) || model[value.tensor].sparse_values != TensorId::none ||
      (type.element != ElementType::int64 && type.element != ElementType::boolean) ||
      type.byte_size() != Storage::data(model, value.tensor).resident.size())
    return std::nullopt;
  TensorValues stored(model, value.tensor);
  std::vector<std::int64_t> numbers;
  for (std::uint64_t i = 0; i < stored.size(); ++i) {
    const Scalar item = stored.at(i);
    const bool* flag = std::get_if<bool>(&item);
    numbers.push_back(flag != nullptr ? static_cast<std::int64_t>(*flag)
                                      : std::get<std::int64_t>(item));
  }
  return numbers;
}

std::optional<std::int64_t> integer_of(const AttributeValue& value) {
  if (const bool* flag = value.as<bool>()) return *flag ? 1 : 0;
  const auto* number = value.as<std::int64_t>();
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

}  // namespace

const Type& Call::input(std::size_t i) const {
  return has_input(i) ? type_of(model, node.inputs[i].value) : kUnknownType;
}

const Type& Call::output(std::size_t i) const {
  return i < node.outputs.size() ? type_of(model, node.outputs[i]) : kUnknownType;
}

const Type& Call::input_named(std::string_view name) const {
  const auto found = std::ranges::find(node.inputs, name, &Operand::name);
  return found == node.inputs.end() ? kUnknownType : type_of(model, found->value);
}

std::vector<const Type*> Call::inputs(Argument argument) const {
  std::vector<const Type*> types;
  for (const ValueId value : values_of(*this, argument)) types.push_back(&type_of(model, value));
  return types;
}

const Type& Call::input(Argument argument) const {
  const std::vector<const Type*> types = inputs(argument);
  return types.size() == 1 ? *types[0] : kUnknownType;
}

const AttributeValue* Call::attribute(std::string_view name) const {
  return entry_named(node.attributes, name);
}

const AttributeValue* Call::attribute(Argument argument) const {
  const AttributeValue* named = attribute(argument.name);
  return named != nullptr ? named : attribute(concat("arg", argument.position));
}

std::string_view Call::text(std::string_view name) const { return text_of(attribute(name)); }

std::optional<std::int64_t> Call::integer(std::string_view name, std::int64_t if_absent) const {
  const AttributeValue* value = attribute(name);
  return value == nullptr ? if_absent : integer_of(*value);
}

Count Call::size(std::string_view name) const {
  const std::int64_t number = integer(name, -1).value_or(-1);
  return number >= 0 ? static_cast<std::uint64_t>(number) : Count();
}

std::optional<std::vector<std::int64_t>> Call::integers(Argument argument) const {
  if (const AttributeValue* value = attribute(argument)) return integers_of(*value);
  const std::vector<ValueId> values = values_of(*this, argument);
  if (values.empty()) return std::nullopt;
  std::vector<std::int64_t> numbers;
  for (const ValueId value : values) {
    const auto more = constant_integers(model, value);
    if (!more) return std::nullopt;
    numbers.insert(numbers.end(), more->begin(), more->end());
  }
  return numbers;
}

std::optional<std::vector<std::int64_t>> integers_of(const AttributeValue& value) {
  std::vector<std::int64_t> numbers;
  if (const auto* written = value.as<Verbatim>()) {
    std::string words(written->text);
    std::ranges::replace_if(
        words, [](char c) { return std::string_view("{}()[],").find(c) != std::string_view::npos; },
        ' ');
    for (std::string_view rest = trimmed(words); !rest.empty(); rest = trimmed(rest)) {
      const auto number = parse_number<std::int64_t>(take_until(rest, " "));
      if (!number) return std::nullopt;
      numbers.push_back(*number);
    }
    return numbers;
  }
  const List* list = value.as<List>();
  for (const AttributeValue& item : list != nullptr ? list->items : std::span(&value, 1)) {
    const auto number = integer_of(item);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::string_view text_of(const AttributeValue* value) {
  return value != nullptr ? text_in(*value).value_or("") : "";
}

}  // namespace irlens::dialects
