#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace irlens::cli {

/// The command, without its output, that shows what was dropped on irlens.html: one model with the
/// files that go with it, two models, or a folder of passes.
std::vector<std::string> command_for_dropped(std::span<const std::filesystem::path> paths);

}  // namespace irlens::cli
