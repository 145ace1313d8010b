#pragma once

#include <string>
#include <vector>

namespace irlens::cli {

/// Parses the arguments and runs the chosen command, or prints help. Throws Error for bad usage.
void run_command_line(std::vector<std::string> arguments);

}  // namespace irlens::cli
