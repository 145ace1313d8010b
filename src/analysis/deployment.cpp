#include "analysis/deployment.h"

#include "base/arithmetic.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

std::uint64_t size_in(const std::int64_t* number) {
  return number == nullptr || *number < 0 ? 0 : static_cast<std::uint64_t>(*number);
}

}  // namespace

Deployment::Deployment(const Model& model) {
  if (const Map* parts = find<Map>(model.info().metadata, keys::kFileParts)) {
    is_compiled = true;
    for (const Attribute& part : parts->entries)
      file_parts.push_back({part.name, size_in(part.value.as<std::int64_t>())});
  }
  for (const GraphId id : model.entry_graphs()) {
    const Graph& graph = model[id];
    for (std::size_t number = 0;
         const AttributeValue& size : list_items(graph.metadata, keys::kArenas)) {
      arenas.push_back({graph.name, ++number, size_in(size.as<std::int64_t>())});
    }
    for (const AttributeValue& kernel : list_items(graph.metadata, keys::kKernels)) {
      if (const auto* name = kernel.as<std::string_view>()) kernels.insert(*name);
    }
  }
  const std::vector<bool> in_view = graphs_in_view(model);
  std::set<std::int64_t> payloads;  // Calls may share one.
  for (const Node& node : model.nodes()) {
    if (node.kind != Node::Kind::delegate_call || !in_view[row(node.graph)]) continue;
    Backend& backend = backends[node.placement != nullptr ? node.placement->backend : node.op];
    ++backend.calls;
    const auto* offset = find<std::int64_t>(node.metadata, keys::kPayloadOffset);
    if (offset != nullptr && !payloads.insert(*offset).second) continue;
    add_saturating(backend.payload_bytes,
                   size_in(find<std::int64_t>(node.attributes, keys::kPayloadBytes)));
  }
}

}  // namespace irlens
