#include "formats/tensorrt/layers.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "formats/support/graph_draft.h"
#include "formats/support/json_attribute.h"
#include "formats/support/scanner.h"
#include "formats/tensorrt/tensors.h"
#include "model/metadata_keys.h"

namespace irlens::tensorrt {
namespace {

constexpr std::string_view kStructuralKeys[] = {"Name", "LayerType", "Inputs", "Outputs",
                                                "Constants"};

// Without metadata, a fused layer's name still lists the network's layers: `a + PWN(b, c)`.
std::vector<Origin> origins_in_name(Builder& builder, std::string_view name) {
  const std::string plain = without_profile(name);
  std::vector<Origin> origins;
  std::vector<std::string_view> pending{plain};
  for (unsigned steps = 0; !pending.empty() && steps < kMaxNesting * kMaxNesting; ++steps) {
    std::string_view rest = pending.back();
    pending.pop_back();
    std::string_view part = rest;
    for (const std::string_view separator : {" || ", " + ", ", "})
      part = part.substr(0, find_outside_brackets(part, separator));
    rest.remove_prefix(part.size());
    if (!rest.empty()) pending.push_back(trimmed(rest.substr(rest.find(' ', 1))));
    if (part.ends_with(')') && consume(part, "PWN(")) {
      pending.push_back(part.substr(0, part.size() - 1));
    } else {
      origins.push_back({"network", builder.copy(part)});
    }
  }
  return origins.size() > 1 ? origins : std::vector<Origin>();
}

bool is_constant(std::string_view name) { return name.find("const") != std::string_view::npos; }

class LayerReader {
 public:
  LayerReader(Builder& builder, NameScopes& scopes, std::string_view name, const Bindings& bindings)
      : builder_(builder), scopes_(scopes), bindings_(bindings), draft_(builder, name) {}
  void read(std::span<const Json* const> layers);

 private:
  struct Tensor {
    // Where a concatenation was optimized away, several layers each write a part.
    std::vector<ValueId> parts;
    bool is_read = false;
    bool is_written = false;
    std::size_t position = 0;
  };

  Tensor& tensor(std::string_view name);
  const Binding* binding(std::string_view name) const;
  ValueId with_format(ValueId value, const TensorView& view);
  ValueId add_weight(std::string_view name, const Type& type);
  ValueId join_parts(const Tensor& known, std::string_view name, const Type& type);
  ValueId use(const TensorView& view);
  ValueId define(const TensorView& view);
  void add_inputs(std::span<const Json* const> layers);
  void add_outputs();
  void read_origins(Node& node, const Json& layer, std::vector<Attribute>& attributes);
  void read_layer(const Json& layer);

  Builder& builder_;
  NameScopes& scopes_;
  const Bindings& bindings_;
  GraphDraft draft_;
  std::map<std::string, Tensor, std::less<>> tensors_;
};

LayerReader::Tensor& LayerReader::tensor(std::string_view name) {
  return tensors_.try_emplace(without_profile(name), Tensor{.position = tensors_.size()})
      .first->second;
}

const Binding* LayerReader::binding(std::string_view name) const {
  const auto found = bindings_.find(without_profile(name));
  return found == bindings_.end() ? nullptr : &found->second;
}

ValueId LayerReader::with_format(ValueId value, const TensorView& view) {
  if (!view.format.empty()) builder_.extend(builder_[value].metadata, keys::kFormat, view.format);
  return value;
}

ValueId LayerReader::add_weight(std::string_view name, const Type& type) {
  return draft_.add_weight(name, type,
                           builder_.add(irlens::Tensor{.type = type},
                                        TensorData::absent(MissingCause::not_in_layer_info)));
}

ValueId LayerReader::join_parts(const Tensor& known, std::string_view name, const Type& type) {
  std::vector<Operand> parts;
  parts.reserve(known.parts.size());
  for (const ValueId part : known.parts) parts.push_back({part});
  return draft_.add_implied("concat", parts, name, type);
}

ValueId LayerReader::use(const TensorView& view) {
  Tensor& known = tensor(view.name);
  known.is_read = true;
  if (known.parts.empty()) {
    // No layer writes Myelin's constants, nor what it keeps inside another tensor.
    known.parts = {with_format(is_constant(view.name)
                                   ? add_weight(view.name, view.type)
                                   : draft_.add_implied("unwritten", {}, view.name, view.type),
                               view)};
  } else if (known.parts.size() > 1) {
    known.parts = {with_format(join_parts(known, view.name, view.type), view)};
  }
  const Value& value = builder_[known.parts[0]];
  const auto* format = find<std::string_view>(value.metadata, keys::kFormat);
  if (same_shape_and_element(value.type, view.type)) {
    if (format == nullptr) {
      builder_[known.parts[0]].name = builder_.copy(view.name);
      return with_format(known.parts[0], view);
    }
    if (*format == view.format) return known.parts[0];
  }
  return with_format(draft_.add_implied_view(known.parts[0], view.name, view.type), view);
}

ValueId LayerReader::define(const TensorView& view) {
  Tensor& known = tensor(view.name);
  if (std::exchange(known.is_read, false)) known.parts.clear();
  known.is_written = true;
  return known.parts.emplace_back(with_format(draft_.add_value(view.name, view.type), view));
}

bool has_mode(const Binding& binding, std::string_view mode) {
  return binding.details != nullptr &&
         lowercase(string_member(*binding.details, "IOMode")).find(mode) != std::string::npos;
}

// An input is a binding that is read before it is written. Without bindings, any such tensor is.
void LayerReader::add_inputs(std::span<const Json* const> layers) {
  std::multimap<std::size_t, TensorView> inputs;
  std::map<std::string, bool, std::less<>> is_seen;
  for (const auto& [name, bound] : bindings_) {
    if (!has_mode(bound, "input")) continue;
    // Its format and full name depend on the profile, so its first reader gives those.
    inputs.emplace(bound.position, TensorView(builder_, *bound.details))->second.format = {};
    is_seen[name] = true;
  }
  for (const Json* layer : layers) {
    for (const Json& json : array_member(*layer, "Inputs")) {
      const std::string_view name = string_member(json, "Name");
      const Binding* bound = binding(name);
      if (std::exchange(is_seen[without_profile(name)], true)) continue;
      if (bound != nullptr || (bindings_.empty() && !is_constant(name))) {
        inputs.emplace(bound == nullptr ? 0 : bound->position, TensorView(builder_, json));
      }
    }
    for (const Json& json : array_member(*layer, "Outputs"))
      is_seen[without_profile(string_member(json, "Name"))] = true;
  }
  for (const auto& [position, view] : inputs) {
    tensor(view.name) = {.parts = {with_format(draft_.add_input(view.name, view.type), view)},
                         .is_read = true};
  }
}

void LayerReader::add_outputs() {
  std::multimap<std::size_t, ValueId> outputs;
  for (const auto& [name, known] : tensors_) {
    const Binding* bound = binding(name);
    if (!known.is_written || (bindings_.empty() ? known.is_read : bound == nullptr)) continue;
    ValueId value = known.parts[0];
    if (known.parts.size() > 1)
      value = join_parts(known, name, {Type::Kind::tensor, builder_[value].type.element});
    outputs.emplace(bound == nullptr ? known.position : bound->position, value);
  }
  // Layers that have only names write nothing.
  for (const auto& [name, bound] : bindings_) {
    if (!has_mode(bound, "output") || outputs.contains(bound.position)) continue;
    const TensorView view(builder_, *bound.details);
    outputs.emplace(bound.position, draft_.add_implied("unwritten", {}, view.name, view.type));
  }
  for (const auto& [position, value] : outputs) draft_.add_output(value);
}

void LayerReader::read_origins(Node& node, const Json& layer, std::vector<Attribute>& attributes) {
  const std::string_view metadata = string_member(layer, "Metadata");
  std::vector<Origin> origins = onnx_origins(builder_, metadata);
  if (!origins.empty()) {
    attributes.push_back(
        {"ONNX", list_of(builder_, origins, [](const Origin& origin) { return origin.name; })});
    node.scope = scopes_.of(origins[0].name);
  } else if (!metadata.empty()) {
    attributes.push_back({"Metadata", builder_.copy(metadata)});
  }
  if (origins.empty() && !node.name.starts_with("Reformatting CopyNode"))
    origins = origins_in_name(builder_, node.name);
  node.origins = builder_.copy(origins);
}

void LayerReader::read_layer(const Json& layer) {
  const bool is_bare = layer.IsString();
  Node node{.name = builder_.copy(is_bare ? as_string(layer, "") : string_member(layer, "Name")),
            .op = builder_.copy(string_member(layer, "LayerType"))};
  if (node.op.empty()) node.op = keys::kUnknownOp;
  std::vector<Operand> operands;
  for (const Json& json : array_member(layer, "Inputs"))
    operands.push_back({use({builder_, json})});
  for (const Json& json : array_member(layer, "Constants")) {
    const TensorView view(builder_, json);
    operands.push_back({with_format(add_weight(view.name, view.type), view), "Constant"});
  }
  std::vector<Attribute> attributes;
  read_origins(node, layer, attributes);
  for (const auto& field : is_bare ? std::span<const Json::Member>() : as_object(layer, "Layers")) {
    const std::string_view key = as_string(field.name, "");
    const Json* count = member(field.value, "Count");
    if (key == "Metadata" || std::ranges::count(kStructuralKeys, key) != 0 ||
        (field.value.IsString() && field.value.GetStringLength() == 0))
      continue;
    if (count == nullptr) {
      attributes.push_back({builder_.copy(key), json_attribute(builder_, field.value)});
    } else if (const std::int64_t size = as_integer(*count, "Count"); size > 0) {
      const Type type = tensor_type(builder_, element_in(string_member(field.value, "Type")), {},
                                    std::array{size});
      operands.push_back({add_weight(key, type), builder_.copy(key)});
    }
  }
  node.attributes = builder_.copy(attributes);
  std::vector<ValueId> results;
  for (const Json& json : array_member(layer, "Outputs"))
    results.push_back(define({builder_, json}));
  draft_.add_node(node, operands, results);
}

void LayerReader::read(std::span<const Json* const> layers) {
  add_inputs(layers);
  for (const Json* layer : layers) read_layer(*layer);
  add_outputs();
  draft_.finish();
}

}  // namespace

std::vector<Origin> onnx_origins(Builder& builder, std::string_view metadata) {
  constexpr std::string_view kStart = "[ONNX Layer: ";
  std::vector<Origin> origins;
  for (take_until(metadata, kStart); !metadata.empty();) {
    const std::string_view item = take_until(metadata, kStart);
    origins.push_back({"onnx", builder.copy(item.substr(0, item.rfind(']')))});
  }
  return origins;
}

void read_layers(Builder& builder, NameScopes& scopes, std::string_view name,
                 std::span<const Json* const> layers, const Bindings& bindings) {
  LayerReader(builder, scopes, name, bindings).read(layers);
}

}  // namespace irlens::tensorrt
