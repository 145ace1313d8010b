#include "os/progress_line.h"

#include "base/progress.h"
#include "base/strings.h"
#include "os/standard_streams.h"
#include "os/windows/win32.h"

namespace irlens {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

HANDLE timer = nullptr;
std::atomic<int> seconds_shown = 0;

void CALLBACK tick(void* /*context*/, BOOLEAN /*has_fired*/) {
  write_standard_error(
      concat(kClearLine, "irlens: ", current_work.load(), ", ", ++seconds_shown, " s"));
}

}  // namespace

void show_progress() {
  constexpr DWORD kSecond = 1000;
  if (timer == nullptr && is_terminal(StandardStream::error))
    ::CreateTimerQueueTimer(&timer, nullptr, tick, nullptr, kSecond, kSecond, 0);
}

void hide_progress() {
  // This waits for a tick that is under way.
  if (timer != nullptr)
    ::DeleteTimerQueueTimer(nullptr, std::exchange(timer, nullptr),
                            INVALID_HANDLE_VALUE);  // NOLINT(performance-no-int-to-ptr)
  if (seconds_shown.exchange(0) > 0) write_standard_error(kClearLine);
}

}  // namespace irlens
