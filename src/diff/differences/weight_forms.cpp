#include "diff/differences/weight_forms.h"

#include <algorithm>
#include <optional>

#include "base/strings.h"
#include "dialects/fusions.h"
#include "irlens/error.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"

namespace irlens::diffing {
namespace {

// A stored weight, read as the real numbers that it stands for.
struct Form {
  Reading reading;
  std::string_view name;
  std::string_view stem;  // The name that it had before it was converted.
};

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

class FormFinder {
 public:
  FormFinder(Context& context, int side)
      : context_(context), side_(side), own_(context.matching.sides[side]), model_(own_.model) {}

  /// The weight that an operand is, or is converted from.
  std::optional<Form> behind(ValueId operand, const Node& user) const;

 private:
  std::optional<Form> stored(ValueId id) const;
  std::optional<Form> dequantized(const Node& node) const;
  void scale_by_name(Form& form, GraphId graph, const Node& user) const;
  std::optional<Form> unpacked(Form form, const Node& user) const;

  Context& context_;
  int side_;
  const Side& own_;
  const Model& model_;
};

std::optional<Form> FormFinder::stored(ValueId id) const {
  if (own_.tensor_behind(id) == TensorId::none) return std::nullopt;
  const ValueId source = own_.constants[row(id)];
  std::string_view stem = model_[source].name;
  if (stem.ends_with("_quantized")) stem = stem.substr(0, stem.rfind('_'));
  return Form{stored_reading(context_, side_, source), model_[source].name, stem};
}

// ONNX and PyTorch give the scale and the zero point as the next arguments.
std::optional<Form> FormFinder::dequantized(const Node& node) const {
  std::optional<Form> form = stored(node.inputs[0].value);
  if (!form || is_scaled(form->reading)) return form;
  const auto factor = [&](std::size_t place,
                          std::string_view name) -> std::optional<AttributeValue> {
    if (place >= node.inputs.size() || node.inputs[place].value == ValueId::none)
      return first_named(node.attributes, {name});
    const TensorId tensor = own_.tensor_behind(node.inputs[place].value);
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
void FormFinder::scale_by_name(Form& form, GraphId graph, const Node& user) const {
  const auto tensor = [&](std::string_view suffix) {
    const ValueId id = context_.named(side_, graph, concat(form.stem, suffix));
    return id == ValueId::none || model_[id].tensor == TensorId::none
               ? AttributeValue()
               : AttributeValue(model_[id].tensor);
  };
  const bool is_convolution = own_.operators.kind(user) == OperatorKind::convolution;
  form.reading.scaling = {tensor("_scale"), tensor("_zero_point"), is_convolution ? 0 : -1};
}

// MatMulNBits keeps the transposed matrix in blocks of bytes, and takes the scales and zero points
// next. Rows that were padded to whole blocks, or reordered by `g_idx`, are not supported.
std::optional<Form> FormFinder::unpacked(Form form, const Node& user) const {
  const auto tensor = [&](std::size_t place) {
    return own_.tensor_behind(place < user.inputs.size() ? user.inputs[place].value
                                                         : ValueId::none);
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

std::optional<Form> FormFinder::behind(ValueId operand, const Node& user) const {
  constexpr int kMaxCasts = 3;
  std::optional<Form> form = stored(operand);
  if (form && user.op == "MatMulNBits") return unpacked(*form, user);
  if (form && form->stem != form->name && !is_scaled(form->reading))
    scale_by_name(*form, model_[operand].graph, user);
  for (int step = 0; !form && step < kMaxCasts; ++step) {
    if (operand == ValueId::none || model_[operand].producer == NodeId::none) break;
    const Node& node = model_[model_[operand].producer];
    if (node.inputs.empty()) break;
    const std::string_view canonical = own_.operators.canonical(node);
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

// The weights that these nodes read. Scales and zero points count as parts of those.
std::vector<Form> forms_read_by(Context& context, int side, std::span<const NodeId> nodes) {
  const Side& own = context.matching.sides[side];
  const FormFinder finder(context, side);
  std::vector<Form> forms;
  for (const NodeId id : nodes) {
    const Node& node = own.model[id];
    const std::string_view canonical = own.operators.canonical(node);
    if (canonical == "dequantize" || canonical == "quantize" || canonical == "cast" ||
        pads_channels(node))
      continue;
    for (const Operand& operand : node.inputs) {
      const auto form = finder.behind(operand.value, node);
      if (form && !form->name.ends_with("_scale")) forms.push_back(*form);
    }
  }
  return forms;
}

// A bias may gain or lose axes of size 1.
std::vector<std::int64_t> sizes_of(const Form& form) {
  std::vector<std::int64_t> sizes;
  for (const Dim& dim : form.reading.type().dims) {
    if (dim.size != 1) sizes.push_back(dim.size);
  }
  return sizes;
}

// A Gemm's matrix is transposed when it becomes a MatMul's. For a square one, only the values show
// that: the transposed reading is taken if the plain one is far off and it halves the error.
void list_forms(Context& context, const Form& a, Form b) {
  constexpr double kFarOff = 0.5;
  const auto is_new = [&](int side, const Form& form) {
    return !context.weights.was_compared(side, form.reading.tensor);
  };
  if (!is_new(0, a) && !is_new(1, b)) return;
  const std::vector<std::int64_t> sizes = sizes_of(b);
  std::optional<Deviation> best;
  if (sizes_of(a) == sizes) best = context.weights.compare(a.reading, b.reading, true);
  if (b.reading.type().dims.size() == 2 && sizes.size() == 2 &&
      sizes_of(a) == std::vector{sizes[1], sizes[0]} && (!best || best->relative > kFarOff)) {
    Reading transposed = b.reading;
    transposed.is_transposed = true;
    const auto other = context.weights.compare(a.reading, transposed, true);
    if (other && (!best || other->relative < best->relative / 2)) {
      best = other;
      b.reading = transposed;
    }
  }
  if (best && (best->differing > 0 || a.reading.type().element != b.reading.type().element))
    context.weights.list({{a.reading, b.reading}, {a.name, b.name}, *best});
}

void list_by_name(Context& context) {
  std::map<std::string_view, Form> older;
  for (const int side : {0, 1}) {
    for (const GraphPair& pair : context.matching.graphs) {
      if (pair[side] == GraphId::none) continue;
      const auto nodes = context.matching.model(side)[pair[side]].nodes;
      for (const Form& form : forms_read_by(context, side, nodes)) {
        if (matching::is_generated_name(form.stem) && form.stem == form.name && side == 1) continue;
        std::string_view stem = form.stem;
        if (stem.ends_with("_Transposed")) stem = stem.substr(0, stem.rfind('_'));
        const auto known = side == 0 ? older.emplace(stem, form).first : older.find(stem);
        if (side == 1 && known != older.end()) list_forms(context, known->second, form);
      }
    }
  }
}

void list_by_place(Context& context, const Group& group) {
  const std::vector<Form> older = forms_read_by(context, 0, group.nodes[0]);
  const std::vector<Form> newer = forms_read_by(context, 1, group.nodes[1]);
  const auto size_of = [](const Form& form) { return form.reading.type().element_count(); };
  const bool have_same_order = group.nodes[0].size() + group.nodes[1].size() == 2 &&
                               std::ranges::equal(older, newer, {}, size_of, size_of);
  constexpr std::size_t kMaxForms = 64;
  for (std::size_t i = 0; older.size() + newer.size() <= kMaxForms && i < older.size(); ++i) {
    const auto size = size_of(older[i]);
    if (!have_same_order && (std::ranges::count(older, size, size_of) != 1 ||
                             std::ranges::count(newer, size, size_of) != 1))
      continue;
    const Form& partner = have_same_order ? newer[i] : *std::ranges::find(newer, size, size_of);
    if (!context.weights.was_compared(0, older[i].reading.tensor) &&
        !context.weights.was_compared(1, partner.reading.tensor))
      list_forms(context, older[i], partner);
  }
}

}  // namespace

Reading stored_reading(Context& context, int side, ValueId id) {
  const Model& model = context.matching.model(side);
  Reading reading{&model, model[id].tensor};
  const Map* fields = find<Map>(model[id].metadata, keys::kQuantization);
  if (fields == nullptr || is_floating(reading.type())) return reading;
  const auto factor = [&](std::initializer_list<std::string_view> names) {
    const AttributeValue value = first_named(fields->entries, names);
    const auto* name = value.as<Verbatim>();
    if (name == nullptr) return value;
    const ValueId weight = context.named(side, model[id].graph, name->text);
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

void list_converted_weights(Context& context) {
  list_by_name(context);
  for (const Group& group : context.matching.groups) list_by_place(context, group);
}

}  // namespace irlens::diffing
