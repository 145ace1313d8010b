#include "formats/onnx/provenance.h"

#include "base/strings.h"
#include "formats/onnx/protobuf.h"

namespace irlens::onnx {
namespace {

constexpr std::string_view kStackTrace = "pkg.torch.onnx.stack_trace";
constexpr std::string_view kNameScopes = "pkg.torch.onnx.name_scopes";
constexpr std::string_view kClassHierarchy = "pkg.torch.onnx.class_hierarchy";

// The items of a Python list of plain strings. Empty for anything else.
std::vector<std::string_view> python_strings(std::string_view text) {
  std::vector<std::string_view> items;
  if (!text.starts_with('[') || text.find('\\') != std::string_view::npos) return {};
  text.remove_prefix(1);
  while (text.starts_with('\'') || text.starts_with('"')) {
    const std::string_view quote = text.substr(0, 1);
    text.remove_prefix(1);
    items.push_back(take_until(text, quote));
    if (text == "]") return items;
    if (!text.starts_with(", ")) break;
    text.remove_prefix(2);
  }
  return {};
}

}  // namespace

// The dynamo exporter lists the modules' full paths and then the FX node, with their classes.
bool Provenance::read_module_stack(Node& node, std::string_view paths, std::string_view classes) {
  const auto names = python_strings(paths);
  const auto types = python_strings(classes);
  if (names.empty() || (!classes.empty() && types.size() != names.size())) return false;
  const auto type_at = [&](std::size_t i) { return types.empty() ? "" : types[i]; };

  const auto modules =
      paths.substr(0, static_cast<std::size_t>(names.back().data() - paths.data()));
  const auto [entry, is_new] = module_stacks_.try_emplace(modules, ScopeId::root);
  for (std::size_t i = 0; is_new && i + 1 < names.size(); ++i) {
    entry->second = enter_module(builder_, entry->second, names[i], type_at(i));
  }
  node.scope = entry->second;
  node.origins = builder_.copy_one(
      Origin{"fx", builder_.copy(names.back()), builder_.copy(type_at(names.size() - 1))});
  return true;
}

void Provenance::attach(Node& node, const std::vector<std::string_view>& entries,
                        std::string_view doc) {
  metadata_.clear();
  const auto keep = [&](std::string_view key, std::string_view value) {
    metadata_.push_back({builder_.copy(key), builder_.copy(value)});
  };
  std::string_view paths;
  std::string_view classes;
  for (const std::string_view entry : entries) {
    const auto [key, value] = string_entry(entry);
    if (key == kStackTrace) node.trace = traces_.parse(value);
    if (key == kNameScopes) {
      paths = value;
    } else if (key == kClassHierarchy) {
      classes = value;
    } else if (key != kStackTrace || node.trace == TraceId::none) {
      keep(key, value);
    }
  }
  if (paths.empty() || !read_module_stack(node, paths, classes)) {
    if (!paths.empty()) keep(kNameScopes, paths);
    if (!classes.empty()) keep(kClassHierarchy, classes);
    node.scope = name_scopes_.of(node.name);
  }
  if (!doc.empty()) {
    const TraceId trace = node.trace == TraceId::none ? traces_.parse(doc) : TraceId::none;
    if (trace == TraceId::none) {
      keep("doc", doc);
    } else {
      node.trace = trace;
    }
  }
  node.metadata = builder_.copy(metadata_);
}

}  // namespace irlens::onnx
