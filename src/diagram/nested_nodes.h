#pragma once

#include "irlens/model.h"

namespace irlens::diagram {

template <class Visit>
void for_node_and_nested(const Model& model, NodeId id, const Visit& visit);

/// Visits the nodes of one of a node's subgraphs, at any depth. A called function is left out: it
/// belongs to no one call.
template <class Visit>
void for_each_nested(const Model& model, NodeId owner, GraphId graph, const Visit& visit) {
  if (model[graph].parent != owner) return;
  for (const NodeId id : model[graph].nodes) for_node_and_nested(model, id, visit);
}

template <class Visit>
void for_node_and_nested(const Model& model, NodeId id, const Visit& visit) {
  visit(id);
  for (const Subgraph& subgraph : model[id].subgraphs)
    for_each_nested(model, id, subgraph.graph, visit);
}

}  // namespace irlens::diagram
