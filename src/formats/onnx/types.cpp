#include "formats/onnx/types.h"

#include <iterator>
#include <vector>

#include "base/strings.h"
#include "formats/onnx/protobuf.h"

namespace irlens::onnx {
namespace {

struct DataType {
  ElementType element;
  std::string_view spelling;
};

// Indexed by TensorProto.DataType.
constexpr DataType kDataTypes[] = {
    {ElementType::unknown, ""},
    {ElementType::float32, "FLOAT"},
    {ElementType::uint8, "UINT8"},
    {ElementType::int8, "INT8"},
    {ElementType::uint16, "UINT16"},
    {ElementType::int16, "INT16"},
    {ElementType::int32, "INT32"},
    {ElementType::int64, "INT64"},
    {ElementType::string, "STRING"},
    {ElementType::boolean, "BOOL"},
    {ElementType::float16, "FLOAT16"},
    {ElementType::float64, "DOUBLE"},
    {ElementType::uint32, "UINT32"},
    {ElementType::uint64, "UINT64"},
    {ElementType::complex64, "COMPLEX64"},
    {ElementType::complex128, "COMPLEX128"},
    {ElementType::bfloat16, "BFLOAT16"},
    {ElementType::float8e4m3fn, "FLOAT8E4M3FN"},
    {ElementType::float8e4m3fnuz, "FLOAT8E4M3FNUZ"},
    {ElementType::float8e5m2, "FLOAT8E5M2"},
    {ElementType::float8e5m2fnuz, "FLOAT8E5M2FNUZ"},
    {ElementType::uint4, "UINT4"},
    {ElementType::int4, "INT4"},
    {ElementType::float4e2m1, "FLOAT4E2M1"},
    {ElementType::float8e8m0, "FLOAT8E8M0"},
    {ElementType::uint2, "UINT2"},
    {ElementType::int2, "INT2"},
    {ElementType::float6e2m3, "FLOAT6E2M3"},
    {ElementType::float6e3m2, "FLOAT6E3M2"},
};

bool is_known(std::int64_t code) { return code >= 0 && code < std::ssize(kDataTypes); }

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
      for (Message shape(message.get_text());
           shape.next(TensorShapeProto::kDim, protozero::pbf_wire_type::length_delimited);) {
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
  for (Message message(data);
       is_map && message.next(TypeProto::Map::kKeyType, protozero::pbf_wire_type::varint);) {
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

ElementType element_type(std::int64_t code) {
  return is_known(code) ? kDataTypes[code].element : ElementType::unknown;
}

void set_element(Builder& builder, Type& type, std::int64_t code) {
  type.element = element_type(code);
  type.spelling = is_known(code) ? kDataTypes[code].spelling : builder.copy(concat(code));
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
