#pragma once

#include <memory>
#include <string>
#include <vector>

#include "requests/request.h"

namespace irlens::cli {

/// One of the program's commands. It fills in its requests and presents what they give. It is a
/// request itself, for the flags that Python has no use for, such as those of a log.
class Command : public requests::Request {
 public:
  Command();

  requests::Options options() override { return {}; }
  /// The requests whose options are this command's flags too.
  virtual std::vector<Request*> parts() = 0;
  /// Validates them and runs them.
  virtual void run() = 0;
};

struct CommandEntry {
  std::string name;
  std::string help;
  std::string example;
  std::unique_ptr<Command> (*make)() = nullptr;  ///< Null if it only has subcommands.
  std::vector<CommandEntry> subcommands;
};

/// All commands, in the order of the help.
std::vector<CommandEntry> all_commands();

std::unique_ptr<Command> make_check();
std::unique_ptr<Command> make_compare();
std::unique_ptr<Command> make_diff();
std::unique_ptr<Command> make_inspect();

}  // namespace irlens::cli
