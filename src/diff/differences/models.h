#pragma once

#include "diff/facts.h"

namespace irlens::diffing {

/// Matches the nodes of two models and compares each pair. The differences have no text yet.
Findings compare_models(const Model& a, const Model& b, const DiffOptions& options);

}  // namespace irlens::diffing
