#include "os/progress_line.h"

#include <utility>

#include "base/progress.h"
#include "base/strings.h"
#include "os/standard_streams.h"

namespace irlens {

// A worker has no timer while it computes. The page shows the last line of standard output, and
// counts the seconds itself.
void show_progress() {
  stop_if_interrupted = [] {
    static const char* shown = nullptr;
    if (const char* work = current_work.load(); std::exchange(shown, work) != work)
      write_standard_output(concat("progress: ", work, '\n'));
  };
}

void hide_progress() {}

}  // namespace irlens
