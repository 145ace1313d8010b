#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace irlens {

/// The value of an environment variable, or empty if it is not set.
std::string_view environment(const char* name);

/// What follows the program's name on its command line, in UTF-8.
std::vector<std::string> program_arguments(int argc, char** argv);

/// The running program's file, or empty if the system does not tell.
std::filesystem::path executable_path();

}  // namespace irlens
