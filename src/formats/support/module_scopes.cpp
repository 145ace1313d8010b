#include "formats/support/module_scopes.h"

#include "base/strings.h"
#include "model/names.h"

namespace irlens {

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
