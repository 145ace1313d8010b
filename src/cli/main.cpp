#include <exception>
#include <new>

#include "cli/command_line.h"
#include "cli/terminal.h"
#include "os/environment.h"
#include "os/heap.h"
#include "os/progress_line.h"
#include "os/standard_streams.h"

int main(int argc, char** argv) {
  namespace cli = irlens::cli;
  constexpr int kBadUsageOrInput = 2;
  irlens::prepare_standard_streams();
  irlens::prepare_heap();
  try {
    cli::run_command_line(irlens::program_arguments(argc, argv));
    irlens::hide_progress();
    return cli::exit_code();
  } catch (const std::bad_alloc&) {
    cli::complain("out of memory; select a part of the model");
  } catch (const std::exception& error) {
    cli::complain(error.what());
  }
  return kBadUsageOrInput;
}
