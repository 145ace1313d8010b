#include "cli/terminal.h"

#include <cerrno>
#include <cstdlib>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "cli/progress_line.h"
#include "os/descriptor.h"

namespace irlens::cli {
namespace {

int chosen_exit_code = 0;

}  // namespace

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool output_is_terminal() { return ::isatty(STDOUT_FILENO) != 0; }

bool output_wants_colour() {
  return output_is_terminal() && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

void set_exit_code(int code) { chosen_exit_code = code; }
int exit_code() { return chosen_exit_code; }

void print(std::string_view text) {
  hide_progress();
  if (write_all(STDOUT_FILENO, text)) return;
  if (errno == EPIPE) std::_Exit(chosen_exit_code);
  fail("cannot write to standard output: {}", system_error_text());
}

void complain(std::string_view message) {
  hide_progress();
  write_all(STDERR_FILENO, concat("irlens: ", printable(message), '\n'));
}

}  // namespace irlens::cli
