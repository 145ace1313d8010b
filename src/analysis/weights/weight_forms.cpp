#include "analysis/weights/weight_forms.h"

#include <algorithm>

#include "base/strings.h"
#include "irlens/error.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

bool is_floating(const Type& type) { return traits(type.element).encoding == Encoding::floating; }

bool is_scaled(const Reading& reading) {
  return reading.scaling.scale.as<std::monostate>() == nullptr;
}

AttributeValue first_named(Attributes attributes, std::initializer_list<std::string_view> names) {
  for (const Attribute& entry : attributes) {
    if (std::ranges::count(names, entry.name) != 0) return entry.value;
  }
  return {};
}

std::int64_t integer_named(Attributes attributes, std::string_view name, std::int64_t otherwise) {
  const auto* number = find<std::int64_t>(attributes, name);
  return number == nullptr ? otherwise : *number;
}

bool is_usable(const Reading& reading) {
  if (reading.type().element == ElementType::unknown) return false;
  try {
    return is_scaled(reading) ? has_valid_scaling(reading) : is_floating(reading.type());
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

TensorId WeightForms::tensor_behind(ValueId id) const {
  return id == ValueId::none || constants_[row(id)] == ValueId::none
             ? TensorId::none
             : model_[constants_[row(id)]].tensor;
}

ValueId WeightForms::named(GraphId graph, std::string_view name) const {
  if (names_.empty()) {
    names_.emplace(std::pair(GraphId::none, ""), ValueId::none);
    for (const ValueId id : value_ids(model_)) {
      if (model_[id].kind != Value::Kind::result)
        names_.emplace(std::pair(model_[id].graph, model_[id].name), id);
    }
  }
  const auto found = names_.find({graph, name});
  return found == names_.end() ? ValueId::none : found->second;
}

Reading WeightForms::stored_reading(ValueId id) const {
  const Model& model = model_;
  Reading reading{&model, model[id].tensor};
  const Map* fields = find<Map>(model[id].metadata, keys::kQuantization);
  if (fields == nullptr || is_floating(reading.type())) return reading;
  const auto factor = [&](std::initializer_list<std::string_view> names) {
    const AttributeValue value = first_named(fields->entries, names);
    const auto* name = value.as<Verbatim>();
    if (name == nullptr) return value;
    const ValueId weight = named(model[id].graph, name->text);
    return weight == ValueId::none || model[weight].tensor == TensorId::none
               ? AttributeValue()
               : AttributeValue(model[weight].tensor);
  };
  // Blocks run along the last axis.
  const std::int64_t block =
      integer_named(fields->entries, "block_size", integer_named(fields->entries, "group_size", 0));
  reading.scaling = {factor({"scale", "scales"}), factor({"zero_point"}),
                     block != 0 ? -1 : integer_named(fields->entries, "axis", 0), block};
  // XNNPACK stores four-bit weights with 8 added.
  if (reading.type().spelling == "qcint4" || reading.type().spelling == "qbint4")
    reading.scaling.zero_point = std::int64_t{8};
  if (!is_usable(reading)) reading.scaling = {};
  return reading;
}

std::optional<WeightForm> WeightForms::stored(ValueId id) const {
  if (tensor_behind(id) == TensorId::none) return std::nullopt;
  const ValueId source = constants_[row(id)];
  std::string_view stem = model_[source].name;
  if (stem.ends_with("_quantized")) stem = stem.substr(0, stem.rfind('_'));
  return WeightForm{stored_reading(source), model_[source].name, stem};
}

// ONNX and PyTorch give the scale and the zero point as the next arguments.
std::optional<WeightForm> WeightForms::dequantized(const Node& node) const {
  std::optional<WeightForm> form = stored(node.inputs[0].value);
  if (!form || is_scaled(form->reading)) return form;
  const auto factor = [&](std::size_t place,
                          std::string_view name) -> std::optional<AttributeValue> {
    if (place >= node.inputs.size() || node.inputs[place].value == ValueId::none)
      return first_named(node.attributes, {name});
    const TensorId tensor = tensor_behind(node.inputs[place].value);
    return tensor == TensorId::none ? std::nullopt : std::optional<AttributeValue>(tensor);
  };
  const auto scale = factor(1, "scale");
  const auto zero_point = factor(2, "zero_point");
  if (!scale || !zero_point) return std::nullopt;
  const std::int64_t group = integer_named(node.attributes, "group_size", 0);
  form->reading.scaling = {*scale, *zero_point,
                           integer_named(node.attributes, "axis", group != 0 ? -1 : 1),
                           integer_named(node.attributes, "block_size", group)};
  return form;
}

// ONNX Runtime's quantizer applies the scale of `w_quantized` after the product, as `w_scale`.
void WeightForms::scale_by_name(WeightForm& form, GraphId graph, const Node& user) const {
  const auto tensor = [&](std::string_view suffix) {
    const ValueId id = named(graph, concat(form.stem, suffix));
    return id == ValueId::none || model_[id].tensor == TensorId::none
               ? AttributeValue()
               : AttributeValue(model_[id].tensor);
  };
  const bool is_convolution = operators_.kind(user) == OperatorKind::convolution;
  form.reading.scaling = {tensor("_scale"), tensor("_zero_point"), is_convolution ? 0 : -1};
}

// MatMulNBits keeps the transposed matrix in blocks of bytes, and takes the scales and zero points
// next. Rows that were padded to whole blocks, or reordered by `g_idx`, are not supported.
std::optional<WeightForm> WeightForms::unpacked(WeightForm form, const Node& user) const {
  const auto tensor = [&](std::size_t place) {
    return tensor_behind(place < user.inputs.size() ? user.inputs[place].value : ValueId::none);
  };
  const std::int64_t bits = integer_named(user.attributes, "bits", 4);
  const std::optional<std::uint64_t> bytes = form.reading.type().byte_size();
  Reading& reading = form.reading;
  if (reading.tensor != tensor(1) || tensor(2) == TensorId::none || (bits != 4 && bits != 8) ||
      (user.inputs.size() > 4 && user.inputs[4].value != ValueId::none))
    return std::nullopt;
  reading.packed_element = bits == 4 ? ElementType::uint4 : ElementType::uint8;
  reading.packed_dims = {Dim::of(integer_named(user.attributes, "N", 0)),
                         Dim::of(integer_named(user.attributes, "K", 0))};
  reading.scaling = {tensor(2), std::int64_t{1} << (bits - 1), 1,
                     integer_named(user.attributes, "block_size", 0)};
  if (tensor(3) != TensorId::none) {
    reading.scaling.zero_point = tensor(3);
    reading.scaling.has_half_byte_zero_points =
        bits == 4 && model_[tensor(3)].type.element == ElementType::uint8;
  }
  form.stem = form.name.substr(0, form.name.rfind("_Q"));
  return bytes && reading.type().byte_size() == bytes && is_usable(reading) ? std::optional(form)
                                                                            : std::nullopt;
}

std::optional<WeightForm> WeightForms::behind(ValueId operand, const Node& user) const {
  constexpr int kMaxCasts = 3;
  std::optional<WeightForm> form = stored(operand);
  if (form && user.op == "MatMulNBits") return unpacked(*form, user);
  if (form && form->stem != form->name && !is_scaled(form->reading))
    scale_by_name(*form, model_[operand].graph, user);
  for (int step = 0; !form && step < kMaxCasts; ++step) {
    if (operand == ValueId::none || model_[operand].producer == NodeId::none) break;
    const Node& node = model_[model_[operand].producer];
    if (node.inputs.empty()) break;
    const std::string_view canonical = operators_.canonical(node);
    if (canonical == "dequantize") {
      form = dequantized(node);
      break;
    }
    if (canonical != "cast") break;
    form = stored(operand = node.inputs[0].value);
  }
  if (!form || form->reading.type().dims.empty()) return std::nullopt;
  return is_usable(form->reading) ? form : std::nullopt;
}

std::optional<Reading> WeightForms::real_numbers_of(ValueId weight) const {
  if (model_.users(weight).empty()) return std::nullopt;
  const Node& user = model_[model_.users(weight)[0]];
  const bool is_dequantized = operators_.canonical(user) == "dequantize" && !user.outputs.empty();
  const std::optional<WeightForm> form = behind(is_dequantized ? user.outputs[0] : weight, user);
  return form ? std::optional(form->reading) : std::nullopt;
}

}  // namespace irlens
