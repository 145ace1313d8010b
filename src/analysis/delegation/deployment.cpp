#include "analysis/delegation/deployment.h"

#include "base/arithmetic.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

std::uint64_t size_in(const std::int64_t* number) {
  return number == nullptr || *number < 0 ? 0 : static_cast<std::uint64_t>(*number);
}

std::optional<std::uint64_t> scratch_of(const Node& call, std::string_view backend) {
  // A .pte has Vela's `scratch_size`, or `scratch_data_bytes` in early files. A TFLite file has
  // `scratch_bytes`.
  for (const std::string_view name : {"scratch_size", "scratch_data_bytes", "scratch_bytes"}) {
    if (const auto* bytes = find<std::int64_t>(call.attributes, name)) return size_in(bytes);
  }
  return backend == "EthosUBackend" ? std::nullopt : std::optional<std::uint64_t>(0);
}

std::string_view method_of(const Model& model, GraphId graph) {
  while (model[graph].parent != NodeId::none) graph = model[model[graph].parent].graph;
  return model[graph].name;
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
  std::set<std::int64_t> payloads;  // By offset, since several calls may share one payload.
  for (const NodeId id : node_ids(model)) {
    const Node& node = model[id];
    if (node.kind != Node::Kind::delegate_call || !in_view[row(node.graph)]) continue;
    const std::string_view name = node.placement != nullptr ? node.placement->backend : node.op;
    if (const std::optional<std::uint64_t> bytes = scratch_of(node, name); bytes != 0) {
      Scratch& most =
          scratch.try_emplace(method_of(model, node.graph), Scratch{id, bytes}).first->second;
      if (most.bytes && (!bytes || bytes > most.bytes)) most = {id, bytes};
    }
    Backend& backend = backends[name];
    ++backend.calls;
    const auto* offset = find<std::int64_t>(node.metadata, keys::kPayloadOffset);
    if (offset != nullptr && !payloads.insert(*offset).second) continue;
    add_saturating(backend.payload_bytes,
                   size_in(find<std::int64_t>(node.attributes, keys::kPayloadBytes)));
  }
}

}  // namespace irlens
