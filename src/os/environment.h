#pragma once

#include <filesystem>
#include <string_view>

namespace irlens {

/// The value of an environment variable, or empty if it is not set.
std::string_view environment(const char* name);

/// The running program's file, or empty if the system does not tell.
std::filesystem::path executable_path();

}  // namespace irlens
