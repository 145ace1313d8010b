#include "match/stored_origins.h"

#include <algorithm>

#include "dialects/format_traits.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"
#include "model/names.h"

namespace irlens::matching {

StoredOrigins::StoredOrigins(const Model& earlier, const Model& later)
    : earlier_(earlier), later_(later) {
  // If a file holds several stages, as an ETRecord does, debug handles refer to the first.
  const bool holds_stages = traits_of(earlier).entries == FormatTraits::Entries::stages;
  const std::vector<bool> in_view = graphs_in_view(earlier);
  for (const NodeId id : node_ids(earlier)) {
    const Node& node = earlier[id];
    if (holds_stages ? node.graph != earlier.main_graph() : !in_view[row(node.graph)]) continue;
    if (!node.name.empty()) by_name_.emplace(node.name, id);
    if (const auto* handle = find<std::int64_t>(node.metadata, keys::kDebugHandle))
      by_handle_.emplace(*handle, id);
  }
}

// Names repeat from one export to the next, so an origin counts only if its operator agrees.
StoredOrigins::Found StoredOrigins::of(NodeId later) const {
  const Node& node = later_[later];
  Found found{{}, Evidence::origin};
  for (const Origin& origin : node.origins) {
    if (by_name_.count(origin.name) != 1) continue;
    const Node& named = earlier_[by_name_.find(origin.name)->second];
    const bool is_in_other_module = node.scope != ScopeId::none && named.scope != ScopeId::none &&
                                    node.origins.size() == 1 && origin.stage != "onnx" &&
                                    !later_[node.scope].path.ends_with(earlier_[named.scope].path);
    if ((origin.op.empty() || bare_op(origin.op) == bare_op(named.op)) && !is_in_other_module)
      found.nodes.push_back(by_name_.find(origin.name)->second);
  }
  const auto* handle = find<std::int64_t>(node.metadata, keys::kDebugHandle);
  if (found.nodes.empty() && handle != nullptr) {
    found.found_by = Evidence::debug_handle;
    for (auto [at, end] = by_handle_.equal_range(*handle); at != end; ++at)
      found.nodes.push_back(at->second);
  }
  std::ranges::sort(found.nodes);
  found.nodes.erase(std::ranges::unique(found.nodes).begin(), found.nodes.end());
  return found;
}

}  // namespace irlens::matching
