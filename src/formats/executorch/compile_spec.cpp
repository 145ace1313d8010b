#include "formats/executorch/compile_spec.h"

#include "base/strings.h"
#include "base/unicode.h"

namespace irlens::executorch {

AttributeValue setting_value(Builder& builder, std::string_view bytes) {
  constexpr std::size_t kLongestBinary = 16;
  const bool is_text = is_utf8(bytes) && bytes.find('\0') == std::string_view::npos;
  if (is_text || bytes.size() <= kLongestBinary) return builder.copy(bytes);
  return Verbatim{builder.copy(concat('<', counted(bytes.size(), "byte"), '>'))};
}

}  // namespace irlens::executorch
