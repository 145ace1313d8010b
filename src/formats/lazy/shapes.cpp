#include "formats/lazy/shapes.h"

#include "base/strings.h"
#include "formats/support/scanner.h"
#include "formats/support/written_types.h"

namespace irlens::lazy {

std::vector<Type> parse_shapes(Builder& builder, std::string_view text) {
  const bool is_list = (text.starts_with('[') && text.ends_with(']')) ||
                       (text.starts_with('(') && text.ends_with(')'));
  if (is_list) text = text.substr(1, text.size() - 2);
  std::vector<Type> types;
  while (!text.empty()) types.push_back(parse_shape(builder, take_item(text, ", ")));
  return types;
}

std::string shape_text(const Type& type) {
  if (type.kind != Type::Kind::tensor) return "?";
  const std::string_view spelling = torch_spelling(type.element);
  std::string whole = to_string(type);
  if (spelling.empty()) return whole;
  return concat(spelling, whole.substr(whole.find('[')));
}

}  // namespace irlens::lazy
