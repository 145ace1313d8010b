#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/strings.h"
#include "irlens/model.h"

// What Polygraphy's reports on models and on engines have in common.
namespace irlens::polygraphy {

/// `(1,)`
template <class Items, class Append>
std::string tuple(const Items& items, Append append_item) {
  std::string text = "(";
  append_joined(text, items, ", ", [&](const auto& item) { append_item(text, item); });
  return text + (items.size() == 1 ? ",)" : ")");
}

/// `(-1, 3)`
std::string shape_tuple(const Type& type);

/// Drops one newline at the end.
void append_indented(std::string& out, std::string_view text, std::size_t levels = 1);

/// `Node 0    | name [Op: Add]`, as a line.
void append_heading(std::string& out, std::string_view noun, std::size_t index, const Node& node);

/// `{inputs} -> {outputs}`, as lines under a heading.
void append_flow(std::string& out, std::string_view inputs, std::string_view outputs,
                 bool has_both);

}  // namespace irlens::polygraphy
