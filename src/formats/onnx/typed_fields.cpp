#include "formats/onnx/typed_fields.h"

#include "base/fail.h"
#include "base/strings.h"
#include "formats/onnx/protobuf.h"
#include "model/element_type.h"

namespace irlens::onnx {
namespace {

std::uint32_t field_for(ElementType element) {
  switch (element) {
    case ElementType::float32:
    case ElementType::complex64:
      return TensorProto::kFloatData;
    case ElementType::float64:
    case ElementType::complex128:
      return TensorProto::kDoubleData;
    case ElementType::int64:
      return TensorProto::kInt64Data;
    case ElementType::uint32:
    case ElementType::uint64:
      return TensorProto::kUint64Data;
    case ElementType::string:
      return TensorProto::kStringData;
    default:
      return TensorProto::kInt32Data;
  }
}

// Two- and four-bit types arrive already packed into bytes, but six-bit types one to an entry.
std::string pack_six_bits(std::string_view entries) {
  std::string out;
  unsigned pending = 0;
  unsigned count = 0;
  for (const char entry : entries) {
    pending |= (static_cast<unsigned char>(entry) & 0x3fU) << count;
    for (count += 6; count >= 8; count -= 8, pending >>= 8U) out += static_cast<char>(pending);
  }
  if (count > 0) out += static_cast<char>(pending);
  return out;
}

std::string gather(std::string_view tensor, ElementType element) {
  const std::uint32_t field = field_for(element);
  const bool is_float = field == TensorProto::kFloatData || field == TensorProto::kDoubleData;
  const bool is_integer = !is_float && field != TensorProto::kStringData;
  const std::size_t width = (traits(element).bits + 7) / 8;
  std::string out;
  for (Message message(tensor); message.next_field(field);) {
    if (is_integer && (message.key() == varint(field) || message.key() == bytes(field))) {
      message.get_integers(
          [&](std::int64_t n) { append_low_bytes(out, static_cast<std::uint64_t>(n), width); });
    } else if (message.key() == bytes(field)) {
      const std::string_view run = message.get_text();
      if (!is_float) append_low_bytes(out, run.size(), sizeof(std::uint32_t));
      out += run;
    } else if (message.key() == fixed32(TensorProto::kFloatData)) {
      append_low_bytes(out, message.get_fixed32(), sizeof(float));
    } else if (message.key() == fixed64(TensorProto::kDoubleData)) {
      append_low_bytes(out, message.get_fixed64(), sizeof(double));
    } else {
      message.skip();
    }
  }
  return out;
}

}  // namespace

std::string decode_typed_fields(std::string_view tensor, const Type& type) {
  try {
    std::string elements = gather(tensor, type.element);
    if (traits(type.element).bits == 6) return pack_six_bits(elements);
    return elements;
  } catch (const Corrupt&) {
    fail("its data is corrupt");
  }
}

}  // namespace irlens::onnx
