#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace irlens {

struct ProgramRun {
  std::string not_started;  ///< The system's reason, if the program did not start.
  bool has_succeeded = false;
  int signal = 0;  ///< The signal that ended it, if one did.
  std::string output;
  std::string messages;  ///< Its standard error.
};

/// Runs a program to its end, without a shell. A name without a slash is looked up on the PATH.
ProgramRun run_program(std::vector<std::string> arguments, std::string_view input = {});

/// Starts one that outlives this process, with no input or output. Returns whether it started.
bool launch_program(std::vector<std::string> arguments);

/// As a double click would. Returns whether anything started.
bool open_with_default_program(const std::filesystem::path& file);

}  // namespace irlens
