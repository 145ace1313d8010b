#include <exception>
#include <new>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "os/heap.h"
#include "os/progress_line.h"
#include "os/standard_streams.h"

int main(int argc, char** argv) {
  namespace cli = irlens::cli;
  constexpr int kBadUsageOrInput = 2;
  irlens::ignore_write_signals();
  irlens::prepare_heap();
  try {
    cli::run_command_line({argv + 1, argv + argc}, [](const cli::Command& program) {
      cli::declare_show(program);
      cli::declare_stats(program);
      cli::declare_draw(program);
      cli::declare_view(program);
      cli::declare_explain(program);
      cli::declare_check(program);
      cli::declare_diff(program);
      cli::declare_extract(program);
      cli::declare_inspect(program);
    });
    irlens::hide_progress();
    return cli::exit_code();
  } catch (const std::bad_alloc&) {
    cli::complain("out of memory; select a part of the model");
  } catch (const std::exception& error) {
    cli::complain(error.what());
  }
  return kBadUsageOrInput;
}
