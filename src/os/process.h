#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace irlens {

struct ProgramRun {
  std::string not_started;  ///< The system's reason, if the program did not start.
  int status = 0;           ///< As `waitpid` gives it.
  std::string output;
  std::string messages;
};

/// Runs a program to its end, without a shell. A name without a slash is looked up on the PATH.
ProgramRun run_program(std::vector<std::string> arguments, std::string_view input = {});

/// Starts one that outlives this process, with no input or output. Returns whether it started.
bool launch_program(std::vector<std::string> arguments);

}  // namespace irlens
