#pragma once

#include <string>

#include "irlens/model.h"

namespace irlens {

/// Whether every size is a number or an expression, and none an invented name such as `unk__12`.
bool has_resolved_shape(const Type& type);

/// The first node whose operands all have shapes while a result of it has none. `none` if there is
/// no such node, or if irlens infers no shapes for the model's format.
NodeId where_inference_stopped(const Model& model);

/// A printable sentence without its full stop, which names that node and the reason. Empty if there
/// is no such node.
std::string why_inference_stopped(const Model& model);

}  // namespace irlens
