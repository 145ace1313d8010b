#include "formats/support/external_files.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "os/files.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kNameLimit = 200;

bool is_inside(const fs::path& file, const fs::path& directory) {
  return !directory.empty() && std::ranges::mismatch(directory, file).in1 == directory.end();
}

std::string problem_with(std::string_view location, std::string_view what) {
  return concat("weight file ", in_quotes(shortened(location, kNameLimit)), ' ', what);
}

}  // namespace

fs::path ExternalFiles::resolve(std::string_view location) const {
  const fs::path relative(location);
  if (relative.empty() || location.find('\0') != std::string_view::npos) {
    fail("is not a valid path");
  }
  if (relative.has_root_path() || std::ranges::count(relative, fs::path("..")) != 0) {
    fail("is refused: it lies outside the model's directory");
  }
  fs::path directory = input_.options.external_data_dir;
  if (directory.empty()) {
    if (input_.path.empty() || input_.path == "-") {
      fail("cannot be found, as the model has no directory; give --external-data-dir");
    }
    directory = fs::absolute(input_.path).parent_path();
  }
  std::error_code error;
  fs::path file = real_path(directory / relative, error);
  if (error == std::errc::no_such_file_or_directory) fail("is missing");
  if (error) fail("cannot be opened: {}", error.message());
  // Download caches keep a model and its weights as links into one other directory.
  if (!is_inside(file, real_path(directory, error)) &&
      file.parent_path() != real_path(input_.path, error).parent_path()) {
    fail("is refused: it links to a place outside the model's directory");
  }
  if (!fs::is_regular_file(file, error)) fail("is not a regular file");
  return file;
}

TensorData ExternalFiles::locate(std::string_view location, std::uint64_t offset,
                                 std::optional<std::uint64_t> length) {
  if (input_.options.ignore_external_data)
    return TensorData::absent(MissingCause::external_data_ignored);
  const auto [entry, is_new] = files_.try_emplace(location);
  File& file = entry->second;
  if (is_new) {
    try {
      file.source = builder_.add(Source::refer_to(resolve(location)));
    } catch (const Error& error) {
      file.problem = builder_.copy(problem_with(location, error.what()));
    }
  }
  if (file.source != nullptr) {
    const std::uint64_t size = file.source->size();
    if (offset <= size && length.value_or(0) <= size - offset) {
      return {.source = file.source, .offset = offset, .size = length.value_or(size - offset)};
    }
    if (file.problem.empty()) {
      file.problem =
          builder_.copy(problem_with(location, concat("is cut off after ", counted(size, "byte"))));
    }
  }
  ++file.tensors_lost;
  return TensorData::absent(file.problem);
}

void ExternalFiles::report() {
  for (const auto& [location, file] : files_) {
    if (file.tensors_lost == 0) continue;
    builder_.warn(concat(file.problem, "; the values of ", counted(file.tensors_lost, "tensor"),
                         " are not available"));
  }
}

}  // namespace irlens
