#pragma once

#include <filesystem>

#include "irlens/load.h"
#include "model/stages.h"

// The folder of `--xla_dump_to`. Each module is a group.
namespace irlens::xla_dump {

bool recognises(const std::filesystem::path& path);
Stages open(const std::filesystem::path& folder, const LoadOptions& options);

}  // namespace irlens::xla_dump
