#pragma once

#include <string>

#include "irlens/model.h"

namespace irlens {

/// Whether it lies in PyTorch or one of its compilers, or in code that they generated.
bool is_library_frame(const Frame& frame);

/// `model.py:47`
std::string file_and_line(const Frame& frame);

/// The innermost frame of a node's trace that is in the user's code, or else the innermost frame.
/// Null if the node has no trace.
const Frame* source_frame(const Model& model, const Node& node);

}  // namespace irlens
