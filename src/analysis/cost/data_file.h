#pragma once

#include <filesystem>
#include <vector>

#include "irlens/model.h"
#include "model/series.h"

namespace irlens {

/// Reads the file of `--data`: `{"node": 1.5}`, or `{"series": {"node": 1.5}}`. A series may
/// also be `{"unit": "ms", "fold": "sum", "nodes": {"node": 1.5}}`. Throws Error for a name that is
/// no node's.
std::vector<Series> read_data_file(const Model& model, const std::filesystem::path& path);

}  // namespace irlens
