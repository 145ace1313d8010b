#include "os/standard_streams.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/fail.h"
#include "os/descriptor.h"

namespace irlens {

bool is_terminal(StandardStream stream) {
  if (stream == StandardStream::input) return ::isatty(STDIN_FILENO) != 0;
  return ::isatty(stream == StandardStream::output ? STDOUT_FILENO : STDERR_FILENO) != 0;
}

bool write_standard_output(std::string_view text) {
  if (write_all(STDOUT_FILENO, text)) return true;
  if (errno == EPIPE) return false;
  fail("cannot write to standard output: {}", system_error_text());
}

void write_standard_error(std::string_view text) { write_all(STDERR_FILENO, text); }

void ignore_write_signals() {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

}  // namespace irlens
