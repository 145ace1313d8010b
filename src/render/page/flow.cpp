// Packs the model's edges, which do not depend on what is folded.

#include "model/dataflow.h"
#include "render/page/parts.h"

namespace irlens::render {

Chunk pack_flow(const Model& model) {
  std::vector<std::uint32_t> entries(model.graphs().size(), UINT32_MAX);
  for (std::uint32_t place = 0; const GraphId id : model.entry_graphs()) entries[row(id)] = place++;
  for (const GraphId id : graph_ids(model)) {
    if (model[id].parent != NodeId::none)
      entries[row(id)] = entries[row(model[model[id].parent].graph)];
  }
  Chunk chunk;
  chunk.begin_record();
  std::uint32_t previous = 0;
  std::vector<ValueId> values;
  const auto pack_values = [&] {
    std::erase(values, ValueId::none);
    chunk.number(values.size());
    for (const ValueId id : values) chunk.delta(previous, subject_number(model, id));
    values.clear();
  };
  for (const Node& node : model.nodes()) {
    chunk.index(entries[row(node.graph)]);
    for_each_input(node, [&](ValueId id) { values.push_back(id); });
    pack_values();
    values.assign(node.outputs.begin(), node.outputs.end());
    pack_values();
  }
  return chunk;
}

}  // namespace irlens::render
