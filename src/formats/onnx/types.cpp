#include "formats/onnx/types.h"

#include <vector>

#include "base/strings.h"
#include "dialects/onnx_types.h"
#include "formats/onnx/protobuf.h"

namespace irlens::onnx {
namespace {

Dim read_dim(Builder& builder, std::string_view data) {
  Dim dim;
  for (Message message(data); message.next();) {
    switch (message.key()) {
      case varint(TensorShapeProto::Dimension::kDimValue):
        dim = Dim::of(message.get_int64());
        break;
      case bytes(TensorShapeProto::Dimension::kDimParam):
        dim = Dim::named(builder.copy(message.get_text()));
        break;
      default:
        message.skip();
    }
  }
  return dim;
}

Type read_tensor_type(Builder& builder, std::string_view data, Type::Kind kind) {
  Type type{.kind = kind};
  std::vector<Dim> dims;
  for (Message message(data); message.next();) {
    if (message.key() == varint(TypeProto::Tensor::kElemType)) {
      set_element(builder, type, message.get_int32());
    } else if (message.key() == bytes(TypeProto::Tensor::kShape)) {
      type.ranked = true;
      for (Message shape(message.get_text()); shape.next_key(bytes(TensorShapeProto::kDim));) {
        dims.push_back(read_dim(builder, shape.get_text()));
      }
    } else {
      message.skip();
    }
  }
  type.dims = builder.copy(dims);
  return type;
}

Type read_container(Builder& builder, std::string_view data, Type::Kind kind, unsigned depth) {
  Type type{.kind = kind};
  const bool is_map = kind == Type::Kind::map;
  for (Message message(data); is_map && message.next_key(varint(TypeProto::Map::kKeyType));) {
    set_element(builder, type, message.get_int32());
  }
  // An Optional has its type in the same field as a Sequence.
  const std::uint32_t field = is_map ? TypeProto::Map::kValueType : TypeProto::Sequence::kElemType;
  type.children = builder.copy_one(read_type(builder, text_field(data, field), depth + 1));
  return type;
}

Type read_opaque(Builder& builder, std::string_view data) {
  const auto [domain, name] = string_entry(data);
  return {.kind = Type::Kind::opaque,
          .spelling = builder.copy(concat(domain, domain.empty() ? "" : "::", name))};
}

}  // namespace

ElementType element_type(std::int64_t code) { return dialects::onnx_element_type(code); }

void set_element(Builder& builder, Type& type, std::int64_t code) {
  type.element = element_type(code);
  const auto known = dialects::onnx_data_type(code);
  type.spelling = known ? known->spelling : builder.copy(concat(code));
}

Type read_type(Builder& builder, std::string_view data, unsigned depth) {
  Type type;
  if (depth >= kMaxNesting) {
    builder.note(concat("a type nests more than ", kMaxNesting, " deep; the rest is left out"));
    return type;
  }
  for (Message message(data); message.next();) {
    switch (message.key()) {
      case bytes(TypeProto::kTensorType):
        type = read_tensor_type(builder, message.get_text(), Type::Kind::tensor);
        break;
      case bytes(TypeProto::kSequenceType):
        type = read_container(builder, message.get_text(), Type::Kind::sequence, depth);
        break;
      case bytes(TypeProto::kMapType):
        type = read_container(builder, message.get_text(), Type::Kind::map, depth);
        break;
      case bytes(TypeProto::kOpaqueType):
        type = read_opaque(builder, message.get_text());
        break;
      case bytes(TypeProto::kSparseTensorType):
        type = read_tensor_type(builder, message.get_text(), Type::Kind::sparse);
        break;
      case bytes(TypeProto::kOptionalType):
        type = read_container(builder, message.get_text(), Type::Kind::optional, depth);
        break;
      default:
        message.skip();
    }
  }
  return type;
}

}  // namespace irlens::onnx
