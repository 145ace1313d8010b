#pragma once

#include <cstdint>

#include "irlens/diff.h"
#include "model/stages.h"

// The steps of a lazy-tensor dump. A step is compiled unless an earlier one had the same graph.
namespace irlens::diffing {

/// Whether the model's graphs are such steps.
bool has_steps(const Model& model);

/// Equal for two graphs with the same nodes in the same order, as the compiler's cache requires.
std::uint64_t hash_of_step(const Model& model, GraphId graph);

/// Which steps share a graph, and how each new graph differs from the nearest earlier one.
PassReport report_steps(Stages& stages, const PassOptions& options);

}  // namespace irlens::diffing
