#pragma once

#include <string>
#include <vector>

#include "diagram/diagram.h"

// What DOT and Graphviz's JSON have in common.
namespace irlens::render {

/// A box's text, line by line.
std::vector<std::string> label_lines(const diagram::Box& box);

/// Graphviz's edges end at nodes, never at clusters. For each box itself, and for each frame the
/// first box in it.
std::vector<layout::Index> edge_anchors(const diagram::Diagram& diagram);

/// `n12` or `cluster_3`.
std::string graphviz_name(const diagram::Diagram& diagram, layout::Index box);

}  // namespace irlens::render
