#include "cli/dropped_files.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/bundle/reader.h"
#include "formats/executorch/etrecord.h"
#include "formats/executorch/reader.h"
#include "formats/stages/sources.h"
#include "formats/support/gzip.h"
#include "formats/torch_compile/reader.h"
#include "formats/without_weights.h"
#include "irlens/load.h"
#include "profiles/profilers.h"

namespace irlens::cli {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

// Among several files, a larger one is taken for weights unless its name says otherwise.
constexpr std::uint64_t kLargestTried = 256U << 20U;

bool opens_as_one(const fs::path& path) {
  return !fs::is_directory(path) || bundle_format::is_bundle(path) || is_folder_of_stages(path) ||
         torch_compile::is_log_folder(path);
}

void add_files(Paths& files, const fs::path& path) {
  if (opens_as_one(path)) return files.push_back(path);
  Paths inside(fs::directory_iterator(path), {});
  std::ranges::sort(inside);
  for (const fs::path& each : inside) {
    if (!each.filename().string().starts_with('.')) add_files(files, each);
  }
}

bool is_named_as_model(const fs::path& path) {
  constexpr std::string_view kExtensions[] = {".onnx", ".pt2", ".pte",  ".bpte",  ".tflite",
                                              ".tosa", ".hlo", ".mlir", ".mlirbc"};
  return std::ranges::count(kExtensions, lowercase(path.extension().string())) > 0;
}

struct DroppedFiles {
  void add(const fs::path& path);

  Paths models;
  Paths profiles;
  Paths etrecords;
  Paths data_files;
};

void DroppedFiles::add(const fs::path& path) try {
  constexpr std::uint64_t kSample = 1U << 20U;
  if (is_named_as_model(path) || fs::is_directory(path)) return models.push_back(path);
  const std::shared_ptr<Source> source = without_gzip(Source::open(path));
  const std::string start = source->read(0, std::min(source->size(), kSample));
  if (executorch::is_data_file(start)) return data_files.push_back(path);
  if (starts_like_profile(start)) return profiles.push_back(path);
  if (ZipArchive::recognises(start)) {
    const Mapping mapping(*source, copy_without_weights);
    if (executorch::is_etrecord(ZipArchive({source.get(), 0, mapping.bytes()})))
      return etrecords.push_back(path);
  }
  if (source->size() > kLargestTried) return;
  load(path, {.ignore_external_data = true, .infer_shapes = false});
  models.push_back(path);
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): weights, or a file that a folder happens
                          // to hold.
}

// A name that starts with a dash must not be read as an option.
std::string as_argument(const fs::path& path) {
  return concat(path.string().starts_with('-') ? "./" : "", path.generic_string());
}

}  // namespace

std::vector<std::string> command_for_dropped(std::span<const fs::path> paths) {
  Paths files;
  for (const fs::path& path : paths) add_files(files, path);
  if (files.empty()) fail("the folder holds no file");
  DroppedFiles found;
  if (files.size() > 1) {
    for (const fs::path& file : files) found.add(file);
  }
  if (found.models.empty()) std::swap(found.models, found.etrecords);
  // The command then says what is wrong with it.
  if (found.models.empty()) return {"draw", as_argument(files[0])};
  if (found.models.size() > 2) {
    std::vector<std::string> names;
    std::ranges::transform(found.models, std::back_inserter(names), as_argument);
    fail("these are {}: {}; drop one to see it, or two to see what changed",
         counted(names.size(), "model"), join_some(names, 4));
  }
  std::vector<std::string> command{found.models.size() == 1 ? "draw" : "diff"};
  std::ranges::transform(found.models, std::back_inserter(command), as_argument);
  for (const auto& [flag, companions] :
       {std::pair("--profile", &found.profiles), std::pair("--etrecord", &found.etrecords),
        std::pair("--ptd", &found.data_files)}) {
    for (const fs::path& path : *companions)
      command.insert(command.end(), {flag, as_argument(path)});
  }
  return command;
}

}  // namespace irlens::cli
