#pragma once

#include <string>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// The node with that name, result name or address. Throws Error, with near names or the
/// candidates, unless there is exactly one.
NodeId find_node(const Model& model, const std::string& text);

/// The same, or the nodes of an index range (`10..20`) or of a glob over names.
std::vector<NodeId> find_nodes(const Model& model, const std::string& text);

/// Whether the text is the pattern itself, or matches it as a glob.
bool matches(const std::string& pattern, std::string_view text);

}  // namespace irlens
