#include "formats/onnx/attribute_reader.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/strings.h"
#include "base/unicode.h"
#include "formats/onnx/protobuf.h"
#include "formats/onnx/types.h"

namespace irlens::onnx {
namespace {

enum class Item { real, integer, string, tensor, graph, sparse_tensor, type };

// An AttributeType, and the field that holds its content.
struct Kind {
  std::int32_t code;
  std::uint32_t field;
  Item item;
  bool is_list;
};

constexpr Kind kKinds[] = {
    {1, AttributeProto::kF, Item::real, false},                       // FLOAT
    {6, AttributeProto::kFloats, Item::real, true},                   // FLOATS
    {2, AttributeProto::kI, Item::integer, false},                    // INT
    {7, AttributeProto::kInts, Item::integer, true},                  // INTS
    {3, AttributeProto::kS, Item::string, false},                     // STRING
    {8, AttributeProto::kStrings, Item::string, true},                // STRINGS
    {4, AttributeProto::kT, Item::tensor, false},                     // TENSOR
    {9, AttributeProto::kTensors, Item::tensor, true},                // TENSORS
    {5, AttributeProto::kG, Item::graph, false},                      // GRAPH
    {10, AttributeProto::kGraphs, Item::graph, true},                 // GRAPHS
    {11, AttributeProto::kSparseTensor, Item::sparse_tensor, false},  // SPARSE_TENSOR
    {12, AttributeProto::kSparseTensors, Item::sparse_tensor, true},  // SPARSE_TENSORS
    {13, AttributeProto::kTp, Item::type, false},                     // TYPE_PROTO
    {14, AttributeProto::kTypeProtos, Item::type, true},              // TYPE_PROTOS
};

struct Header {
  std::string_view name;
  std::string_view reference;
  std::int32_t code = 0;
  const Kind* kind = nullptr;
};

Header read_header(std::string_view data) {
  Header header;
  std::uint32_t content_field = 0;
  for (Message message(data); message.next();) {
    if (message.key() == bytes(AttributeProto::kName)) {
      header.name = message.get_text();
    } else if (message.key() == bytes(AttributeProto::kRefAttrName)) {
      header.reference = message.get_text();
    } else if (message.key() == varint(AttributeProto::kType)) {
      header.code = message.get_int32();
    } else {
      if (message.tag() != AttributeProto::kDocString) content_field = message.tag();
      message.skip();
    }
  }
  // The first version of ONNX had no type field.
  const auto* kind = header.code != 0 ? std::ranges::find(kKinds, header.code, &Kind::code)
                                      : std::ranges::find(kKinds, content_field, &Kind::field);
  if (kind != std::end(kKinds)) header.kind = kind;
  return header;
}

AttributeValue read_item(Context& context, Item item, std::string_view name, std::string_view data,
                         const SubgraphReader& read_subgraph) {
  switch (item) {
    case Item::real:
      return 0.0F;
    case Item::integer:
      return std::int64_t{0};
    case Item::string:
      return context.builder.copy(data);
    case Item::tensor:
      return context.tensors.read(data).id;
    case Item::sparse_tensor:
      return context.tensors.read_sparse(data).id;
    case Item::graph:
      return read_subgraph(name, data);
    case Item::type:
      return context.builder.copy_one(read_type(context.builder, data)).data();
  }
  return {};
}

template <class Visit>
void read_numbers(Message& message, const Kind& kind, Visit visit) {
  const bool packed = kind.is_list && message.key() == bytes(kind.field);
  if (kind.item == Item::integer && (packed || message.key() == varint(kind.field))) {
    message.get_integers(visit);
  } else if (kind.item == Item::real && message.key() == fixed32(kind.field)) {
    visit(message.get_float());
  } else if (kind.item == Item::real && packed) {
    message.get_packed_floats(visit);
  } else {
    message.skip();
  }
}

AttributeValue read_content(Context& context, const Kind& kind, std::string_view name,
                            std::string_view data, const SubgraphReader& read_subgraph) {
  const bool is_number = kind.item == Item::real || kind.item == Item::integer;
  if (!kind.is_list) {
    // A missing field has protobuf's default, and of a repeated one the last counts.
    const auto content = is_number ? std::string_view() : text_field(data, kind.field);
    AttributeValue value = read_item(context, kind.item, name, content, read_subgraph);
    for (Message message(data); is_number && message.next_field(kind.field);) {
      read_numbers(message, kind, [&](auto number) { value = number; });
    }
    return value;
  }
  std::vector<AttributeValue> items;
  for (Message message(data); message.next_field(kind.field);) {
    if (is_number) {
      read_numbers(message, kind, [&](auto number) { items.emplace_back(number); });
    } else if (message.key() == bytes(kind.field)) {
      const auto label = kind.item == Item::graph ? concat(name, '.', items.size()) : "";
      items.push_back(read_item(context, kind.item, label, message.get_text(), read_subgraph));
    } else {
      message.skip();
    }
  }
  return List{context.builder.copy(items)};
}

}  // namespace

Attribute read_attribute(Context& context, std::string_view data, NodeId node,
                         const SubgraphReader& read_subgraph) {
  const Header header = read_header(data);
  Attribute attribute{context.builder.copy(header.name), {}};
  if (!header.reference.empty()) {
    attribute.value = Reference{context.builder.copy(header.reference)};
  } else if (header.kind != nullptr) {
    attribute.value = read_content(context, *header.kind, header.name, data, read_subgraph);
  } else {
    context.builder.note(concat("attribute ", in_quotes(shortened(header.name, 100)), " has type ",
                                header.code, ", which irlens does not know"),
                         node);
  }
  return attribute;
}

TensorId constant_tensor(Builder& builder, const Attribute& attribute) {
  if (const auto* tensor = attribute.value.as<TensorId>()) return *tensor;

  constexpr std::int64_t kFloat = 1;
  constexpr std::int64_t kInt64 = 7;
  constexpr std::int64_t kString = 8;
  const auto* list = attribute.value.as<List>();
  const auto items = list != nullptr ? list->items : std::span(&attribute.value, 1);
  std::int64_t code = kString;
  if (attribute.name.starts_with("value_float")) code = kFloat;
  if (attribute.name.starts_with("value_int")) code = kInt64;

  std::string elements;
  for (const AttributeValue& item : items) {
    if (const auto* real = item.as<float>(); real != nullptr && code == kFloat) {
      append_low_bytes(elements, std::bit_cast<std::uint32_t>(*real), 4);
    } else if (const auto* integer = item.as<std::int64_t>();
               integer != nullptr && code == kInt64) {
      append_low_bytes(elements, static_cast<std::uint64_t>(*integer), 8);
    } else if (const auto* text = item.as<std::string_view>(); text != nullptr && code == kString) {
      append_low_bytes(elements, text->size(), 4);
      elements += *text;
    } else {
      return TensorId::none;
    }
  }
  Tensor tensor{.type = {.kind = Type::Kind::tensor, .ranked = true},
                .stored_size = code == kString ? elements.size() : 0};
  set_element(builder, tensor.type, code);
  if (list != nullptr) tensor.type.dims = builder.copy_one(Dim::of(std::ssize(items)));
  return builder.add(tensor, {.resident = builder.copy(elements)});
}

}  // namespace irlens::onnx
