#include "os/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "os/environment.h"
#include "os/program_files.h"

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#endif

namespace irlens {
namespace {

// 0, with errno set, if it did not start.
pid_t spawn(std::vector<std::string>& arguments, const Descriptor& input, const Descriptor& output,
            const Descriptor& messages) {
  std::vector<char*> pointers(arguments.size() + 1, nullptr);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages.get(), STDERR_FILENO);
  pid_t child = 0;
  const int refusal =
      posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = refusal;
  return refusal == 0 ? child : 0;
}

}  // namespace

bool launch_program(std::vector<std::string> arguments) {
  const Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  return spawn(arguments, nothing, nothing, nothing) != 0;
}

bool open_with_default_program(const std::filesystem::path& file) {
#ifdef __APPLE__
  return launch_program({"open", absolute(file).string()});
#else
  // Without a display, xdg-open would start a text browser, which runs no scripts.
  return (!environment("DISPLAY").empty() || !environment("WAYLAND_DISPLAY").empty()) &&
         launch_program({"xdg-open", file.string()});
#endif
}

ProgramRun run_program(std::vector<std::string> arguments, std::string_view input) {
  const ProgramFiles files(input);
  const pid_t child = spawn(arguments, files.input, files.output, files.messages);
  if (child == 0) return {.not_started = system_error_text()};
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return files.results(status == 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0);
}

}  // namespace irlens
