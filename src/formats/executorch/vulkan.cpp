#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/strings.h"
#include "dialects/argument_names.h"
#include "formats/executorch/payload.h"
#include "formats/support/graph_draft.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "vulkan_generated.h"

namespace irlens::executorch {
namespace {

using enum ElementType;

constexpr ElementType kVulkanElements[] = {boolean, uint8,   int8,    int32,
                                           float16, float32, float64, int64};

constexpr std::uint8_t kUnset = 255;
constexpr std::string_view kStorageTypes[] = {"BUFFER", "TEXTURE_3D", "TEXTURE_2D"};
constexpr std::string_view kMemoryLayouts[] = {
    "TENSOR_WIDTH_PACKED", "TENSOR_HEIGHT_PACKED", "TENSOR_CHANNELS_PACKED", "PACKED_INT8_4W4C",
    "PACKED_INT8_4H4W",    "PACKED_INT8_4W",       "PACKED_INT8_4C",         "7",
    "PACKED_INT8_4C1W",    "PACKED_INT8_CONV2D"};

// The names of those that are set.
std::vector<std::string> storage_words(std::uint8_t storage_type, std::uint8_t memory_layout) {
  std::vector<std::string> words;
  const auto add = [&](std::span<const std::string_view> names, std::uint8_t code) {
    if (code != kUnset)
      words.push_back(code < names.size() ? std::string(names[code]) : concat(int{code}));
  };
  add(kStorageTypes, storage_type);
  add(kMemoryLayouts, memory_layout);
  return words;
}

class VulkanReader {
 public:
  VulkanReader(const PayloadSource& source, const PayloadHeader& header, const vk::VkGraph& root)
      : source_(source),
        header_(header),
        root_(root),
        builder_(source.builder),
        draft_(builder_, "Vulkan", Graph::Role::payload) {}
  GraphId read() &&;

 private:
  const vk::VkValue& at(std::int64_t id) const;
  std::vector<std::int64_t> members(std::int64_t id) const;
  bool is_value(std::int64_t id) const;
  Type type_of(std::int64_t id) const;
  AttributeValue literal(std::int64_t id) const;
  ValueId use(std::int64_t id);
  void read_call(const vk::OperatorCall& call);
  void describe(std::int64_t id, ValueId value);

  const PayloadSource& source_;
  const PayloadHeader& header_;
  const vk::VkGraph& root_;
  Builder& builder_;
  GraphDraft draft_;
  std::map<std::int64_t, ValueId> values_;
};

std::string name_of(std::int64_t id) { return concat('k', id); }

const vk::VkValue& VulkanReader::at(std::int64_t id) const {
  const vk::VkValue* found = item(root_.values(), id);
  if (found == nullptr) fail("it names value {}, which it does not have", id);
  return *found;
}

std::vector<std::int64_t> VulkanReader::members(std::int64_t id) const {
  const vk::ValueList* list = at(id).value_as_ValueList();
  if (list == nullptr) return {id};
  builder_.charge_memory(items(list->items()).size());
  return {items(list->items()).begin(), items(list->items()).end()};
}

bool VulkanReader::is_value(std::int64_t id) const {
  return at(id).value_as_VkTensor() != nullptr || at(id).value_type() == vk::GraphTypes::SymInt;
}

Type VulkanReader::type_of(std::int64_t id) const {
  const vk::VkTensor* tensor = at(id).value_as_VkTensor();
  if (tensor == nullptr) return is_value(id) ? literal_type(std::int64_t{0}) : Type{};
  const auto code = static_cast<std::uint8_t>(tensor->datatype());
  if (code < std::size(kVulkanElements))
    return tensor_type(builder_, kVulkanElements[code], {}, items(tensor->dims()));
  return tensor_type(builder_, unknown, builder_.copy(concat(int{code})), items(tensor->dims()));
}

AttributeValue VulkanReader::literal(std::int64_t id) const {
  const vk::VkValue& value = at(id);
  if (is_value(id)) return Verbatim{builder_.copy(name_of(id))};
  if (const auto* number = value.value_as_Int()) return std::int64_t{number->int_val()};
  if (const auto* number = value.value_as_Double()) return number->double_val();
  if (const auto* flag = value.value_as_Bool()) return flag->bool_val();
  if (const auto* text = value.value_as_String())
    return builder_.copy(bytes_of(text->string_val()));
  if (const auto* list = value.value_as_IntList())
    return integer_list(builder_, items(list->items()));
  if (const auto* list = value.value_as_DoubleList()) {
    return list_of(builder_, items(list->items()), [](double number) { return number; });
  }
  if (const auto* list = value.value_as_BoolList()) {
    return list_of(builder_, items(list->items()), [](std::uint8_t flag) { return flag != 0; });
  }
  return {};
}

ValueId VulkanReader::use(std::int64_t id) {
  if (const auto found = values_.find(id); found != values_.end()) return found->second;
  const vk::VkTensor* tensor = at(id).value_as_VkTensor();
  const vk::VkBytes* constant =
      tensor == nullptr ? nullptr : item(root_.constants(), tensor->constant_id());
  const Type type = type_of(id);
  if (constant == nullptr)
    return values_[id] = draft_.add_value(name_of(id), type, Value::Kind::undefined);
  return values_[id] =
             draft_.add_weight(name_of(id), type,
                               header_.constant(source_, bytes_of(constant->named_key()),
                                                constant->offset(), constant->length(), type));
}

// A call lists its arguments and then its result, or one list of results.
void VulkanReader::read_call(const vk::OperatorCall& call) {
  const auto& ids = items(call.args());
  if (ids.size() == 0) fail("it has a call without a result");
  Node node{.op = builder_.copy(bytes_of(call.name()))};
  const auto parameters = parameters_of(
      concat(node.op.substr(0, node.op.find('.')), "::", bare_op(node.op)), ids.size() - 1);
  std::vector<Operand> operands;
  std::vector<Attribute> attributes;
  for (std::uint32_t i = 0; i + 1 < ids.size(); ++i) {
    std::string_view name = parameters[i].name;
    const std::vector<std::int64_t> all = members(ids[i]);
    const bool has_only_values =
        !all.empty() && std::ranges::all_of(all, [&](std::int64_t id) { return is_value(id); });
    if (name.empty() && !has_only_values) name = builder_.copy(concat("arg", i));
    for (const std::int64_t member : all) {
      if (is_value(member)) operands.push_back({use(member), name});
    }
    if (has_only_values) continue;
    const bool is_list = at(ids[i]).value_as_ValueList() != nullptr;
    attributes.push_back(
        {name, is_list ? list_of(builder_, all, [&](std::int64_t id) { return literal(id); })
                       : literal(ids[i])});
  }
  std::vector<ValueId> results;
  for (const std::int64_t id : members(ids[ids.size() - 1])) {
    results.push_back(is_value(id) ? values_[id] = draft_.add_value(name_of(id), type_of(id))
                                   : ValueId::none);
  }
  node.attributes = builder_.copy(attributes);
  draft_.add_node(node, operands, results);
}

void VulkanReader::describe(std::int64_t id, ValueId value) {
  const vk::SymInt* symbol = at(id).value_as_SymInt();
  if (symbol != nullptr && builder_[value].kind == Value::Kind::undefined)
    builder_.extend(builder_[value].metadata, "value", std::int64_t{symbol->value()});
  const vk::VkTensor* tensor = at(id).value_as_VkTensor();
  if (tensor == nullptr) return;
  std::vector<std::string> words = storage_words(tensor->storage_type(), tensor->memory_layout());
  const auto staging = static_cast<std::uint8_t>(tensor->staging_datatype());
  if (staging < std::size(kVulkanElements) && tensor->staging_datatype() != tensor->datatype())
    words.push_back(concat("staged as ", to_string(kVulkanElements[staging])));
  if (!words.empty())
    builder_.extend(builder_[value].metadata, keys::kFormat, builder_.copy(join(words, ", ")));
}

GraphId VulkanReader::read() && {
  for (const std::int64_t id : items(root_.input_ids()))
    values_[id] = draft_.add_input(name_of(id), type_of(id));
  for (const vk::OperatorCall* call : items(root_.chain())) read_call(*call);
  for (const std::int64_t id : items(root_.output_ids())) {
    draft_.add_output(is_value(id) ? use(id)
                                   : draft_.add_implied_literal(name_of(id), literal(id)));
  }
  for (const auto& [id, value] : values_) describe(id, value);
  return draft_.finish();
}

}  // namespace

Payload read_vulkan(const PayloadSource& source) {
  const PayloadHeader header(source.range, "VH00");
  const std::string_view bytes = header.flatbuffer.bytes;
  const auto* root =
      has_magic(bytes, kFileIdentifierAt, "VK00") ? verified_root<vk::VkGraph>(bytes) : nullptr;
  if (root == nullptr) fail("it is damaged, or no Vulkan graph of version VK00");
  Payload payload = payload_with(source.builder, {VulkanReader(source, header, *root).read()});
  if (const auto words =
          storage_words(root->storage_type_override(), root->memory_layout_override());
      !words.empty())
    payload.attributes.push_back({"override", Verbatim{source.builder.copy(join(words, ", "))}});
  return payload;
}

}  // namespace irlens::executorch
