#include "os/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstdio>

#include "base/fail.h"
#include "os/descriptor.h"

namespace irlens {
namespace {

// A file without a name, so that nothing is left behind.
Descriptor scratch_file() {
  std::FILE* file = std::tmpfile();
  if (file == nullptr) fail("cannot make a temporary file: {}", system_error_text());
  Descriptor descriptor(::dup(::fileno(file)));
  static_cast<void>(std::fclose(file));
  return descriptor;
}

std::string contents(const Descriptor& file) {
  ::lseek(file.get(), 0, SEEK_SET);
  return read_all(file.get());
}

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

ProgramRun run_program(std::vector<std::string> arguments, std::string_view input) {
  const Descriptor given = scratch_file();
  const Descriptor output = scratch_file();
  const Descriptor messages = scratch_file();
  if (!write_all(given.get(), input))
    fail("cannot write a temporary file: {}", system_error_text());
  ::lseek(given.get(), 0, SEEK_SET);

  const pid_t child = spawn(arguments, given, output, messages);
  if (child == 0) return {.not_started = system_error_text()};
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {.has_succeeded = status == 0,
          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
          .output = contents(output),
          .messages = contents(messages)};
}

}  // namespace irlens
