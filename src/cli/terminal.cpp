#include "cli/terminal.h"

#include <cstdlib>

#include "base/strings.h"
#include "base/unicode.h"
#include "os/environment.h"
#include "os/progress_line.h"
#include "os/standard_streams.h"

namespace irlens::cli {
namespace {

int chosen_exit_code = 0;

}  // namespace

bool output_is_terminal() { return is_terminal(StandardStream::output); }

bool output_wants_colour() {
  return output_is_terminal() && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

void set_exit_code(int code) { chosen_exit_code = code; }
int exit_code() { return chosen_exit_code; }

void print(std::string_view text) {
  hide_progress();
  if (!write_standard_output(text)) std::_Exit(chosen_exit_code);
}

void complain(std::string_view message) {
  hide_progress();
  write_standard_error(concat("irlens: ", printable(message), '\n'));
}

}  // namespace irlens::cli
