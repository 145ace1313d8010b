#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "irlens/model.h"

namespace irlens::render {

struct NodeData {
  std::string name;
  std::vector<std::optional<double>> numbers;  ///< By node.
};

/// Reads `{"node": 1.5}` or `{"series": {"node": 1.5}}`. Throws Error for a name that is no node's.
std::vector<NodeData> read_node_data(const Model& model, const std::filesystem::path& path);

}  // namespace irlens::render
