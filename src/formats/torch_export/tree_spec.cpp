#include "formats/torch_export/tree_spec.h"

#include "base/fail.h"
#include "base/strings.h"
#include "formats/support/json.h"
#include "model/nesting.h"

namespace irlens::torch_export {
namespace {

void append_tree(std::string& out, const Json& tree, unsigned depth) {
  if (depth > kMaxNesting) fail("it nests too deep");
  const std::string_view type = string_member(tree, "type");
  if (type.empty()) {
    out += '*';
    return;
  }
  const auto children = array_member(tree, "children_spec");
  const auto append_child = [&](const Json& child) { append_tree(out, child, depth + 1); };
  const std::string_view context = string_member(tree, "context");
  if (type == "builtins.dict" || type.ends_with(".immutable_dict")) {
    const JsonDocument document(context);
    const auto keys = as_array(document.root(), "context");
    if (keys.size() != children.size()) fail("it lacks keys");
    out += '{';
    append_joined(out, children, ", ", [&](const Json& child) {
      const Json& key = keys[&child - children.data()];
      append(out, key.IsString() ? std::string(as_string(key, "")) : concat(as_integer(key, "key")),
             ": ");
      append_child(child);
    });
    out += '}';
    return;
  }
  const bool is_list = type == "builtins.list" || type.ends_with(".immutable_list");
  if (!is_list && type != "builtins.tuple")
    append(out, type, context == "null" ? "" : concat('<', context, '>'));
  out += is_list ? '[' : '(';
  append_joined(out, children, ", ", append_child);
  out += is_list ? ']' : ')';
}

}  // namespace

std::string readable_tree(std::string_view text) {
  try {
    const JsonDocument document(text);
    const auto version_and_tree = as_array(document.root(), "spec");
    if (version_and_tree.size() != 2) return std::string(text);
    std::string out;
    append_tree(out, version_and_tree[1], 0);
    return out;
  } catch (const Error&) {
    return std::string(text);
  }
}

}  // namespace irlens::torch_export
