#include "os/process.h"

// NOLINTBEGIN(performance-unnecessary-value-param)
namespace irlens {

ProgramRun run_program(std::vector<std::string> /*arguments*/, std::string_view /*input*/) {
  return {.not_started = "a page cannot run programs"};
}

bool launch_program(std::vector<std::string> /*arguments*/) { return false; }

bool open_with_default_program(const std::filesystem::path& /*file*/) { return false; }

}  // namespace irlens
// NOLINTEND(performance-unnecessary-value-param)
