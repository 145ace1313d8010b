#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace irlens {

struct Outcome {
  std::string not_started;  ///< The system's reason, if the program did not start.
  int status = 0;           ///< As `waitpid` gives it.
  std::string output;
  std::string messages;
};

/// Runs a program to its end, without a shell. A name without a slash is looked up on the PATH.
Outcome run_program(std::vector<std::string> arguments, std::string_view input = {});

}  // namespace irlens
