#include "os/progress_line.h"

#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <string_view>

#include "base/progress.h"
#include "os/descriptor.h"
#include "os/environment.h"

// It is drawn from a timer's signal, so that short runs pay for no thread.
namespace irlens {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

std::atomic<bool> is_wanted = false;
std::atomic<int> seconds_shown = 0;

void tick(int /*signal*/) {
  const int error = errno;
  const pid_t foreground = ::tcgetpgrp(STDERR_FILENO);
  errno = error;
  if (!is_wanted || (foreground > 0 && foreground != ::getpgrp())) return;
  char digits[16];
  const std::string_view seconds(digits,
                                 std::to_chars(digits, std::end(digits), ++seconds_shown).ptr);
  for (const std::string_view part : std::initializer_list<std::string_view>{
           kClearLine, "irlens: ", current_work.load(), ", ", seconds, " s"})
    write_all(STDERR_FILENO, part);
  errno = error;
}

void interrupt(int signal) {
  hide_progress();
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace

void show_progress() {
  if (::isatty(STDERR_FILENO) == 0 || environment("TERM") == "dumb" || is_wanted.exchange(true))
    return;
  static_cast<void>(std::signal(SIGALRM, tick));
  if (std::signal(SIGINT, interrupt) == SIG_IGN) static_cast<void>(std::signal(SIGINT, SIG_IGN));
  const itimerval each_second{{1, 0}, {1, 0}};
  ::setitimer(ITIMER_REAL, &each_second, nullptr);
}

void hide_progress() {
  is_wanted = false;
  if (seconds_shown.exchange(0) > 0) write_all(STDERR_FILENO, kClearLine);
}

}  // namespace irlens
