#include "formats/support/written_tensors.h"

#include <optional>

#include "base/parse_real.h"
#include "base/strings.h"
#include "formats/support/scanner.h"
#include "model/element_type.h"

namespace irlens {
namespace {

std::optional<std::uint64_t> bits_of(ElementType element, std::string_view word) {
  if (word == "true" || word == "True") return 1;
  if (word == "false" || word == "False") return 0;
  const unsigned spare = 64 - traits(element).bits;
  if (traits(element).encoding == Encoding::floating) {
    const auto number = parse_real(word);
    return number ? std::optional(encode_float(element, *number)) : std::nullopt;
  }
  if (traits(element).encoding == Encoding::signed_integer) {
    const auto number = parse_number<std::int64_t>(word);
    return number && *number << spare >> spare == *number ? std::optional<std::uint64_t>(*number)
                                                          : std::nullopt;
  }
  const auto number = parse_number<std::uint64_t>(word);
  return number && *number <= UINT64_MAX >> spare ? number : std::nullopt;
}

ElementType part_type(ElementType element) {
  if (element == ElementType::complex64) return ElementType::float32;
  return element == ElementType::complex128 ? ElementType::float64 : element;
}

std::optional<std::string> packed(const Type& type, std::string_view text) {
  const ElementType part = part_type(type.element);
  const unsigned width = traits(part).bits;
  if (width < 8 || part == ElementType::float8e8m0 || part == ElementType::complex32)
    return std::nullopt;
  std::string bytes;
  while (!text.empty()) {
    if (consume(text, "/*")) {
      take_until(text, "*/");
    } else if (const std::string_view word = take_word(text, ".+-"); word.empty()) {
      text.remove_prefix(1);
    } else if (const auto bits = bits_of(part, word)) {
      append_low_bytes(bytes, *bits, width / 8);
    } else {
      return std::nullopt;
    }
  }
  return bytes.size() == type.byte_size() ? std::optional(bytes) : std::nullopt;
}

}  // namespace

std::optional<TensorId> parse_tensor_literal(Builder& builder, const Type& type,
                                             std::string_view elements) {
  const auto bytes = packed(type, elements);
  if (!bytes) return std::nullopt;
  return builder.add(Tensor{.type = type}, {.resident = builder.copy(*bytes)});
}

TensorId tensor_from_text(Builder& builder, const Type& type, std::string_view elements) {
  if (const auto tensor = parse_tensor_literal(builder, type, elements)) return *tensor;
  if (elements.find("...") != std::string_view::npos) return tensor_without_values(builder, type);
  return builder.add(Tensor{.type = type}, TensorData::absent(MissingCause::unparsed_text));
}

TensorId text_tensor(Builder& builder, std::string_view text) {
  std::string bytes;
  append_low_bytes(bytes, text.size(), 4);
  return builder.add(
      Tensor{.type = {Type::Kind::tensor, ElementType::string, true}, .stored_size = text.size()},
      {.resident = builder.copy(bytes += text)});
}

TensorId tensor_without_values(Builder& builder, const Type& type) {
  return builder.add(Tensor{.type = type}, TensorData::absent(MissingCause::not_in_text));
}

}  // namespace irlens
