#include "dumps/containers.h"

#include <algorithm>

#include "base/fail.h"
#include "base/unicode.h"
#include "dumps/npy.h"
#include "formats/support/file_range.h"
#include "formats/support/json.h"
#include "formats/support/zip.h"

namespace irlens::dumps {
namespace {

namespace fs = std::filesystem;

// A name with slashes may have become subfolders.
NamedTensors read_folder(const fs::path& folder) {
  NamedTensors tensors;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    // macOS leaves `._name.npy` beside the files that it archives.
    if (entry->path().extension() != ".npy" || entry->path().filename().string().starts_with("._"))
      continue;
    fs::path name = entry->path().lexically_relative(folder);
    try {
      DumpedTensor tensor = read_npy(Source::refer_to(entry->path()));
      tensors.emplace_back(name.replace_extension().generic_string(), std::move(tensor));
    } catch (const Error& failure) {
      fail("{}: {}", printable(name.string()), failure.what());
    }
  }
  if (error) fail("cannot list it: {}", error.message());
  if (tensors.empty()) fail("this folder has no .npy file");
  std::ranges::sort(tensors, {}, &NamedTensors::value_type::first);
  return tensors;
}

}  // namespace

std::vector<NamedRuns> read_named_tensors(const fs::path& path) {
  constexpr std::size_t kStart = 64;
  constexpr std::size_t kSafetensorsHeaderAt = 8;
  if (std::error_code missing; fs::is_directory(path, missing))
    return {NamedRuns{read_folder(path)}};
  const std::shared_ptr<Source> file = Source::open(path);
  const std::string start = file->read(0, std::min<std::uint64_t>(file->size(), kStart));
  if (start.empty()) fail("it is empty");
  if (start.starts_with(kNpyMagic))
    return {NamedRuns{NamedTensors{{path.stem().string(), read_npy(file)}}}};
  if (has_magic(start, kSafetensorsHeaderAt, "{") && start[kSafetensorsHeaderAt - 1] == '\0')
    return {NamedRuns{read_safetensors(file)}};
  if (start.starts_with("PK")) return {NamedRuns{read_npz(file)}};
  if (starts_like_json(start)) return read_polygraphy_results(file);
  if (start.starts_with('\x80'))
    fail("it is a pickle, which irlens never opens; save the tensors with numpy.savez");
  fail(
      "irlens cannot tell what wrote it; it reads .npz, a folder of .npy, safetensors, "
      "Polygraphy's results and ETDumps");
}

}  // namespace irlens::dumps
