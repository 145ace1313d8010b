#pragma once

#include <string_view>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// All the file's entry graphs, also those that are not in view. Throws Error if there is none.
std::vector<GraphId> find_entry_graphs(const Model& model);

/// Throws Error if the chosen graphs read a value of a graph that was not chosen.
void require_self_contained(const Model& model, std::string_view choice);

/// Indexed by GraphId: whether the graph is part of what the user chose to look at. False for the
/// entry graphs that `--graph` excludes, and for all graphs inside them.
std::vector<bool> graphs_in_view(const Model& model);

inline bool is_control_flow(const Graph& graph) {
  return graph.role == Graph::Role::branch || graph.role == Graph::Role::body;
}

/// Whether it is a body that several nodes call. Such a graph is stored as a function, but defines
/// no operator: it is a part of the program, and its nodes are counted once.
bool is_shared_body(const Graph& graph);

/// Indexed by GraphId: true for the chosen graphs that have this role, and for their branches and
/// loop bodies.
std::vector<bool> graphs_under(const Model& model, Graph::Role outermost);

}  // namespace irlens
