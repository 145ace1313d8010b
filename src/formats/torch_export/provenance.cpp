#include "formats/torch_export/provenance.h"

#include "base/strings.h"
#include "formats/support/module_scopes.h"
#include "formats/support/scanner.h"
#include "model/metadata_keys.h"

namespace irlens::torch_export {
namespace {

constexpr std::string_view kTargetPrefixes[] = {"torch.ops.", "executorch.exir.dialects.edge.ops.",
                                                "executorch.exir.dialects.backend.ops."};

// `from_node` is the tree of a node's history. Its leaves are the nodes as they were first
// exported.
void collect_origins(Builder& builder, const Json& sources, std::vector<Origin>& origins,
                     unsigned depth) {
  for (const Json& source : as_array(sources, "from_node")) {
    if (array_member(source, "from_node").empty() || depth == kMaxNesting) {
      origins.push_back({"fx", builder.copy(string_member(source, "name")),
                         builder.copy(string_member(source, "target"))});
    } else {
      collect_origins(builder, required(source, "from_node"), origins, depth + 1);
    }
  }
}

}  // namespace

std::string_view operator_name(const Json& node) {
  std::string_view target = as_string(required(node, "target"), "target");
  for (const std::string_view prefix : kTargetPrefixes) consume(target, prefix);
  return target;
}

// Each module is `key,path,class`, and a path may hold `slice(None, 2, None)`.
ScopeId Provenance::scope_of(std::string_view module_stack) {
  if (const auto found = scopes_.find(module_stack); found != scopes_.end()) return found->second;
  ScopeId scope = ScopeId::root;
  for (std::string_view rest = module_stack; !rest.empty();) {
    std::string_view module = take_item(rest, ";");
    take_item(module, ",");
    const std::string_view path = take_item(module, ",");
    scope = enter_module(builder_, scope, path, module);
  }
  return scopes_[builder_.copy(module_stack)] = scope;
}

void Provenance::locate(Node& node, const Json& json) {
  const Json* metadata = member(json, "metadata");
  if (metadata == nullptr) return;
  if (const auto text = string_member(*metadata, "stack_trace"); !text.empty()) {
    node.trace = traces_.parse(text);
  }
  if (const auto text = string_member(*metadata, "nn_module_stack"); !text.empty()) {
    node.scope = scope_of(text);
  }
}

void Provenance::attach(Node& node, const Json& json) {
  locate(node, json);
  std::vector<Attribute> kept;
  for (const auto& entry : object_member(json, "metadata")) {
    const std::string_view key = as_string(entry.name, "");
    const std::string_view text = as_string(entry.value, key);
    if (key == "nn_module_stack" || (key == "stack_trace" && node.trace != TraceId::none)) continue;
    if (key == "from_node" && starts_like_json(text)) {
      std::vector<Origin> origins;
      collect_origins(builder_, JsonDocument(text).root(), origins, 0);
      node.origins = builder_.copy(origins);
    } else if (const auto handle = parse_number<std::int64_t>(text);
               handle && key == keys::kDebugHandle) {
      kept.push_back({keys::kDebugHandle, *handle});
    } else {
      kept.push_back({builder_.copy(key), builder_.copy(text)});
    }
  }
  node.metadata = builder_.copy(kept);
}

}  // namespace irlens::torch_export
