#pragma once

#include <filesystem>

namespace irlens {

/// Makes an empty file, or returns false if the name is taken. If several processes try at once,
/// exactly one succeeds. Throws Error for any other failure.
bool create_exclusively(const std::filesystem::path& path);

/// Makes a new folder in the system's temporary folder, which only this user can read.
std::filesystem::path create_private_folder();

}  // namespace irlens
