#include "formats/support/module_scopes.h"

#include "base/strings.h"
#include "formats/support/scanner.h"
#include "model/names.h"

namespace irlens {

ScopeId scope_of_op_name(Builder& builder, std::string_view op_name) {
  const std::vector<std::string_view> parts = items_of(take_item(op_name, ";"), "/");
  if (parts.size() < 2) return ScopeId::none;
  ScopeId scope = ScopeId::root;
  for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
    const bool is_whole_program =
        (i == 0 && (parts[i].starts_with("jit(") || parts[i].starts_with("pjit("))) ||
        parts[i] == "jit(main)";
    if (!is_whole_program) scope = builder.scope(scope, parts[i]);
  }
  return scope;
}

ScopeId enter_module(Builder& builder, ScopeId outer, std::string_view path,
                     std::string_view class_name) {
  if (path.empty() && builder[outer].class_name.empty()) {
    builder[outer].class_name = builder.copy(class_name);
  }
  if (path == builder[outer].path) return outer;
  return builder.scope(outer, relative_scope_name(builder[outer].path, path), class_name);
}

ScopeId NameScopes::of(std::string_view name) {
  name = name.substr(0, name.find(';'));
  // ONNX Runtime adds the name of its pass to that of a node: `/norm/Mul/LayerNormFusion/`.
  if (name.ends_with("Fusion/")) name.remove_suffix(1);
  if (name.ends_with("Fusion") && name.find('/') != std::string_view::npos)
    name = name.substr(0, name.rfind('/'));
  const auto last_slash = name.rfind('/');
  if (last_slash == std::string_view::npos) return ScopeId::none;
  std::string_view rest = name.substr(0, last_slash);
  const auto [entry, is_new] = prefixes_.try_emplace(rest, ScopeId::root);
  for (std::string_view outer; is_new && !rest.empty();) {
    const std::string_view part = take_until(rest, "/");
    entry->second = builder_.scope(entry->second, relative_scope_name(outer, part));
    outer = part;
  }
  return entry->second;
}

}  // namespace irlens
