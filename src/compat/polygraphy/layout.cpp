#include "compat/polygraphy/layout.h"

#include <algorithm>

#include "base/strings.h"
#include "compat/polygraphy/python_text.h"

namespace irlens::polygraphy {

std::string shape_tuple(const Type& type) {
  return tuple(type.dims, [](std::string& text, const Dim& dim) {
    append(text, dim.kind == Dim::Kind::number ? dim.size : -1);
  });
}

void append_indented(std::string& out, std::string_view text, std::size_t levels) {
  constexpr std::size_t kTab = 4;
  const std::string separator = '\n' + std::string(kTab * levels, ' ');
  append_lines(out.append(kTab * levels, ' '), text, separator);
}

void append_heading(std::string& out, std::string_view noun, std::size_t index, const Node& node) {
  constexpr std::size_t kIndexWidth = 4;
  append(out, noun, ' ');
  const std::size_t start = out.size();
  append(out, index);
  out.resize(std::max(out.size(), start + kIndexWidth), ' ');
  append(out, " | ", node.name, " [Op: ", node.op, "]\n");
}

void append_flow(std::string& out, std::string_view inputs, std::string_view outputs,
                 bool has_both) {
  append_indented(out, inputs);
  append_lines(out += has_both ? "\n     -> " : " -> ", outputs, has_both ? "\n        " : "\n");
  out += '\n';
}

}  // namespace irlens::polygraphy
