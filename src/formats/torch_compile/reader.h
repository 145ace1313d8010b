#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "formats/torch_compile/log_index.h"
#include "model/builder.h"
#include "model/stages.h"

// The logs of torch.compile. Their graphs are FX, and are named `COMPILATION/STAGE`.
namespace irlens::torch_compile {

bool recognises(std::string_view some_lines);

/// For a text that it recognises.
LogIndex index_of(const std::shared_ptr<Source>& source);
/// Empty if it is no folder of such logs.
std::optional<LogIndex> index_of_folder(const std::filesystem::path& folder);

/// One model with all graphs.
Builder read(const LogIndex& index);
/// Each stage follows the one before it in its compilation. The first of a recompilation follows
/// the first of the frame's previous compilation.
Stages stages_of(LogIndex index);

}  // namespace irlens::torch_compile
