#include "os/output_stream.h"

#include "os/files.h"
#include "os/staged_file.h"
#include "os/windows/win32.h"

namespace irlens {
namespace {

// Looking at a pipe would use up its one connection.
bool names_pipe(const std::filesystem::path& path) {
  return path.native().starts_with(LR"(\\.\pipe\)");
}

}  // namespace

std::filesystem::path link_target(const std::filesystem::path& path) {
  if (names_pipe(path)) return path;
  std::error_code missing;
  std::filesystem::path target = real_path(path, missing);
  return missing ? std::filesystem::absolute(path, missing) : target;
}

bool is_stream_at(const std::filesystem::path& target) {
  if (names_pipe(target)) return true;
  const std::optional<FileStatus> status = status_of(target);
  return status && status->kind == FileStatus::Kind::other;
}

void append_to_stream(const OutputFile& output, const std::filesystem::path& target) {
  const Descriptor stream = win32::open(target, GENERIC_WRITE, OPEN_EXISTING);
  if (!stream) fail_to_write(output.path, system_error_text());
  output.produce([&](std::string_view bytes) {
    if (!write_all(stream.get(), bytes)) fail_to_write(output.path, system_error_text());
  });
}

}  // namespace irlens
