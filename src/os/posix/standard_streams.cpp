#include "os/standard_streams.h"

#include <unistd.h>

#include <csignal>

namespace irlens {

bool is_terminal(StandardStream stream) { return ::isatty(static_cast<int>(stream)) != 0; }

void prepare_standard_streams() {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

}  // namespace irlens
