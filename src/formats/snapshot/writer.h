#pragma once

#include <string>

#include "irlens/model.h"

namespace irlens::snapshot_format {

/// A snapshot in which even the smallest weights are left out. Scalars and int64 tensors of up to
/// 128 bytes stay, since those are factors, shapes and axes.
std::string write_without_weights(const Model& model);

}  // namespace irlens::snapshot_format
