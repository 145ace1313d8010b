#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "irlens/load.h"
#include "model/stages.h"

namespace irlens {

/// Opens what a compiler wrote while it ran, such as a folder of passes, and loads no stage yet.
/// Throws Error if the path is nothing of that kind.
Stages open_stages(const std::filesystem::path& path, const LoadOptions& options = {});

/// Whether it is a folder with one file for each stage.
bool is_folder_of_stages(const std::filesystem::path& path);
/// Whether LoadOptions::graph is the number of a dump in a log of MLIR's passes.
bool names_stage_of_log(const std::filesystem::path& path, std::string_view graph);
/// The stage of such a folder or log that LoadOptions::graph names, or else the last one.
Model stage_of_folder(const std::filesystem::path& folder, LoadOptions options);

/// A stage that is a whole file, in any format.
Stage file_stage(std::string label, std::filesystem::path path, LoadOptions options = {});

/// Throws Error if the two files show that they come from different compilations. Few can show it.
void require_same_compilation(const Model& later, const Model& earlier,
                              std::string_view earlier_label);

}  // namespace irlens
