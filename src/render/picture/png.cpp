#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>

#include "base/descriptor.h"
#include "base/fail.h"
#include "base/format.h"
#include "base/strings.h"
#include "render/picture/pictures.h"

namespace irlens::render {
namespace {

constexpr double kLongestSide = 32000;  // Cairo stops at 32,767.
constexpr double kMostPixels = 200e6;
constexpr double kSharpZoom = 2;
constexpr double kLeastLegibleZoom = 0.5;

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

}  // namespace

std::string svg_to_png(const std::string& svg, int width, int height) {
  const double zoom = std::min({kSharpZoom, kLongestSide / std::max(width, height),
                                std::sqrt(kMostPixels / width / height)});
  if (zoom < kLeastLegibleZoom) {
    fail(
        "at {} by {} pixels the drawing is too large for a legible PNG; write .svg, or fold or "
        "select a part of it",
        with_commas(width), with_commas(height));
  }
  const Descriptor input = scratch_file();
  const Descriptor output = scratch_file();
  const Descriptor messages = scratch_file();
  if (!write_all(input.get(), svg)) fail("cannot write a temporary file: {}", system_error_text());
  ::lseek(input.get(), 0, SEEK_SET);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages.get(), STDERR_FILENO);
  std::string program = "rsvg-convert";
  std::string unlimited = "--unlimited";
  std::string scale = formatted("--zoom={:.3f}", zoom);
  char* const arguments[] = {program.data(), unlimited.data(), scale.data(), nullptr};
  pid_t child = 0;
  errno = posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments, environ);
  const bool started = errno == 0;
  const std::string reason = system_error_text();
  posix_spawn_file_actions_destroy(&actions);
  if (!started) {
    fail("PNG needs rsvg-convert, which did not start: {}; install librsvg2-bin, or write .svg",
         reason);
  }
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) fail("rsvg-convert failed: {}; write .svg instead", trimmed(contents(messages)));
  return contents(output);
}

}  // namespace irlens::render
