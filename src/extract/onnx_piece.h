#pragma once

#include <filesystem>

#include "irlens/extract.h"

namespace irlens {

/// Nodes and weights are copied as the file has them, so nothing that irlens does not read is lost.
Extracted write_onnx_piece(const Model& model, const Selection& selection,
                           const std::filesystem::path& output);

}  // namespace irlens
