#include "formats/stages/sources.h"

#include "base/fail.h"
#include "formats/executorch/reader.h"
#include "formats/stages/pass_folder.h"

namespace irlens {
namespace {

struct StageSource {
  bool (*recognises)(const std::filesystem::path&);
  Stages (*open)(const std::filesystem::path&, const LoadOptions&);
};

// The first row that recognises a path opens it. `pass_folder` takes any folder, so it stays last.
constexpr StageSource kStageSources[] = {
    {pass_folder::recognises, pass_folder::open},
};

}  // namespace

Stages open_stages(const std::filesystem::path& path, const LoadOptions& options) {
  for (const StageSource& source : kStageSources) {
    if (source.recognises(path)) return source.open(path, options);
  }
  std::error_code error;
  if (std::filesystem::exists(std::filesystem::status(path, error)))
    error = std::make_error_code(std::errc::not_a_directory);
  fail("{}: {}; name two models, or a folder of passes", path.string(), error.message());
}

Stage file_stage(std::string label, std::filesystem::path path, LoadOptions options) {
  return {.label = std::move(label),
          .load = [path = std::move(path),
                   options = std::move(options)](bool) { return load(path, options); },
          .has_located_errors = true};
}

void require_same_compilation(const Model& later, const Model& earlier,
                              std::string_view earlier_label) {
  executorch::require_own_record(later, earlier, earlier_label);
}

}  // namespace irlens
