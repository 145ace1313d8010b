#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dumps/dumped_tensor.h"

// The files that hold tensors by name. Each reader throws Error for a damaged one.
namespace irlens::dumps {

using NamedTensors = std::vector<std::pair<std::string, DumpedTensor>>;
/// The runs of one runtime, each on inputs of its own.
using NamedRuns = std::vector<NamedTensors>;

/// One for each runtime. Only Polygraphy's results have several.
std::vector<NamedRuns> read_named_tensors(const std::filesystem::path& path);

NamedTensors read_npz(const std::shared_ptr<Source>& file);
NamedTensors read_safetensors(const std::shared_ptr<Source>& file);
std::vector<NamedRuns> read_polygraphy_results(const std::shared_ptr<Source>& file);

}  // namespace irlens::dumps
