#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "formats/executorch/program_file.h"

namespace irlens::executorch {

/// Adds a method as an entry graph. `output_counts` are those of delegate calls, by instruction,
/// where an ETRecord has them. Returns each instruction's node, or `none`.
std::vector<NodeId> read_method(Builder& builder, ProgramFile& file,
                                const fb::ExecutionPlan& method,
                                const std::map<std::size_t, std::size_t>& output_counts);

}  // namespace irlens::executorch
