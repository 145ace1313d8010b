#pragma once

#include <span>

#include "os/source.h"

namespace irlens {

/// Copies a file, but leaves `copy` untouched where an ONNX model or a .pt2 has large weights.
/// Their readers only note where those are. It is for systems that cannot map a file.
void copy_without_weights(const Source& source, std::span<char> copy);

}  // namespace irlens
