#include "os/standard_streams.h"

#include "os/windows/win32.h"

namespace irlens {

// `_isatty` would count NUL too.
bool is_terminal(StandardStream stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(win32::handle_of(static_cast<int>(stream)), &mode) != 0;
}

void prepare_standard_streams() {
  for (const int stream : {kStandardOutput, kStandardError}) {
    DWORD mode = 0;
    if (::GetConsoleMode(win32::handle_of(stream), &mode) == 0) continue;
    ::SetConsoleMode(win32::handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    ::SetConsoleOutputCP(CP_UTF8);
  }
}

}  // namespace irlens
