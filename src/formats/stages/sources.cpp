#include "formats/stages/sources.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/executorch/reader.h"
#include "formats/stages/log_file.h"
#include "formats/stages/mlir_folders.h"
#include "formats/stages/pass_folder.h"
#include "formats/stages/xla_dump.h"
#include "formats/torch_compile/reader.h"

namespace irlens {
namespace {

struct StageSource {
  bool (*recognises)(const std::filesystem::path&);
  Stages (*open)(const std::filesystem::path&, const LoadOptions&);
};

Stages open_compile_folder(const std::filesystem::path& folder, const LoadOptions& /*options*/) {
  const auto log = torch_compile::index_of_folder(folder);
  if (!log) fail("{} has changed while it was read", folder.string());
  return torch_compile::stages_of(*log);
}

// The first row that recognises a path opens it. `pass_folder` takes any folder, so it stays last.
constexpr StageSource kStageSources[] = {
    {log_file::recognises, log_file::open},
    {xla_dump::recognises, xla_dump::open},
    {mlir_folders::recognises, mlir_folders::open},
    {torch_compile::is_log_folder, open_compile_folder},
    {pass_folder::recognises, pass_folder::open},
};

}  // namespace

Stages open_stages(const std::filesystem::path& path, const LoadOptions& options) {
  const StageSource& source = *std::ranges::find_if(
      kStageSources, [&](const StageSource& each) { return each.recognises(path); });
  return source.open(path, options);
}

Model stage_of_folder(const std::filesystem::path& folder, LoadOptions options) {
  const std::string choice = std::exchange(options.graph, {});
  Stages stages = open_stages(folder, options);
  std::vector<std::size_t> found{stages.size() - 1};
  if (!choice.empty()) found = stages.choose(choice);
  if (found.size() != 1) {
    fail("{} has {} stage {}; {}", folder.string(), found.empty() ? "no" : "more than one",
         in_quotes(choice),
         found.empty() ? "`irlens diff --json` lists them"
                       : concat("put its module first, as in ",
                                in_quotes(concat(stages.group(found[0]), ':', choice))));
  }
  const std::string name = concat(
      stages.group(found[0]), stages.group(found[0]).empty() ? "" : ": ", stages.label(found[0]));
  const std::size_t count = stages.size();
  Builder builder(std::move(stages).take(found[0]));
  if (choice.empty()) {
    builder.note(concat("the folder opens at ", in_quotes(name), ", the last of ",
                        counted(count, "stage"),
                        "; --graph picks another, and `irlens diff` tells what each pass did"));
  } else if (parse_number<unsigned>(choice) && !choice.starts_with("00")) {
    builder.note(concat("graph ", choice, " is ", in_quotes(name)));
  }
  return std::move(builder).finish_types();
}

bool names_stage_of_log(const std::filesystem::path& path, std::string_view graph) {
  return parse_number<unsigned>(graph) && log_file::is_log_of_mlir_passes(path);
}

bool is_folder_of_stages(const std::filesystem::path& path) {
  return xla_dump::recognises(path) || mlir_folders::recognises(path) ||
         pass_folder::has_passes(path);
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
