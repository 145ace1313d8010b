#include "dialects/onnx_types.h"

#include <iterator>

#include "dialects/call.h"

namespace irlens::dialects {
namespace {

// Indexed by TensorProto.DataType.
constexpr OnnxDataType kOnnxDataTypes[] = {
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

}  // namespace

std::optional<OnnxDataType> onnx_data_type(std::int64_t code) {
  if (code < 0 || code >= std::ssize(kOnnxDataTypes)) return std::nullopt;
  return kOnnxDataTypes[code];
}

std::string_view onnx_spelling(ElementType element) {
  for (const OnnxDataType& type : kOnnxDataTypes) {
    if (type.element == element) return type.spelling;
  }
  return {};
}

ElementType onnx_element_type(const AttributeValue& value) {
  if (const auto* code = value.as<std::int64_t>())
    return onnx_data_type(*code).value_or(kOnnxDataTypes[0]).element;
  const std::string_view name = text_of(&value);
  for (const OnnxDataType& type : kOnnxDataTypes) {
    if (name == type.spelling || name == to_string(type.element)) return type.element;
  }
  return ElementType::unknown;
}

}  // namespace irlens::dialects
