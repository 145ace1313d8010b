#pragma once

#include <string>

#include "analysis/delegation/delegation.h"
#include "base/json_writer.h"

namespace irlens::render {

void write_delegation(std::string& out, const Model& model, const Delegation& delegation,
                      bool colour);
void write_delegation(JsonWriter& json, const Model& model, const Delegation& delegation);

/// Indented lines that say where these nodes come from. Nodes from the same place share a line.
/// After a few lines, the remaining nodes are only counted.
std::string node_lines(const Model& model, std::span<const NodeId> nodes);

/// `node`, `name`, `op`, `source` and `not_delegated` of each.
void write_nodes(JsonWriter& json, const Model& model, std::span<const NodeId> nodes);

}  // namespace irlens::render
