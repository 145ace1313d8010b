#pragma once

#include <string_view>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// All the file's entry graphs, also those that are not in view. Throws Error if there is none.
std::vector<GraphId> find_entry_graphs(const Model& model);

/// Throws Error if the graphs in view read a value of another graph.
void require_self_contained(const Model& model, std::string_view choice);

/// By GraphId: false for the entry graphs that were not chosen, and for all inside them.
std::vector<bool> graphs_in_view(const Model& model);

inline bool is_control_flow(const Graph& graph) {
  return graph.role == Graph::Role::branch || graph.role == Graph::Role::body;
}

/// A body that several nodes call. It is stored as a function, but defines no operator: it is a
/// part of the program, and counts once.
bool is_shared_body(const Graph& graph);

/// By GraphId: the graphs in view that have this role, with their branches and bodies.
std::vector<bool> graphs_under(const Model& model, Graph::Role outermost);

}  // namespace irlens
