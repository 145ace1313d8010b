#pragma once

#include <string_view>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// A line of source, and the nodes that have it anywhere in their stack.
struct SourceLine {
  const Frame* frame = nullptr;
  std::vector<NodeId> nodes;
};

/// Takes `resnet.py:102`, with any end of the file's path; several files may end alike. Throws
/// Error, with the nearest lines or files that do make nodes, if no node comes from it.
std::vector<SourceLine> find_source_lines(const Model& model, std::string_view place);

}  // namespace irlens
