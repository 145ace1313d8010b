#pragma once

#include <string>
#include <vector>

#include "diagram/diagram.h"

// What DOT and Graphviz's JSON have in common.
namespace irlens::render {

/// Lines of printable text as one quoted string.
std::string dot_string(const std::vector<std::string>& lines);

/// A box's text, line by line.
std::vector<std::string> label_lines(const diagram::Box& box);

/// Graphviz's edges end at nodes, never at clusters. For each box itself, and for each frame the
/// first box in it.
std::vector<layout::Index> edge_anchors(const diagram::Diagram& diagram);

/// `n12` or `cluster_3`.
std::string graphviz_name(const diagram::Diagram& diagram, layout::Index box);

}  // namespace irlens::render
