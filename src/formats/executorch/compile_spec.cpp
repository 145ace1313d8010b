#include "formats/executorch/compile_spec.h"

#include "base/unicode.h"
#include "formats/support/opaque_bytes.h"

namespace irlens::executorch {

AttributeValue compile_spec_value(Builder& builder, std::string_view bytes) {
  constexpr std::size_t kLongestBinary = 16;
  const bool is_text = is_utf8(bytes) && bytes.find('\0') == std::string_view::npos;
  if (is_text || bytes.size() <= kLongestBinary) return builder.copy(bytes);
  return opaque_bytes(builder, bytes);
}

}  // namespace irlens::executorch
