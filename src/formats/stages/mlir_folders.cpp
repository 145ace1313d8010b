#include "formats/stages/mlir_folders.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "formats/mlir/pass_log.h"
#include "formats/stages/sources.h"

namespace irlens::mlir_folders {
namespace {

namespace fs = std::filesystem;

// By module and number: `model.3.preprocessing.mlir`, or Triton's `kernel.ttir`.
std::map<std::pair<std::string, unsigned>, fs::path> phases_in(const fs::path& folder) {
  constexpr std::string_view kTritonPhases[] = {".source", ".ttir", ".ttgir"};
  std::map<std::pair<std::string, unsigned>, fs::path> phases;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const fs::path& path = entry.path();
    const fs::path numbered = path.stem().stem();
    const auto number = parse_number<unsigned>(numbered.extension().string().erase(0, 1));
    if (number && path.extension() == ".mlir") phases[{numbered.stem().string(), *number}] = path;
    if (const auto* phase = std::ranges::find(kTritonPhases, path.extension().string());
        phase != std::end(kTritonPhases))
      phases[{path.stem().string(), phase - kTritonPhases}] = path;
  }
  return phases;
}

// A file's name starts with the number of the last dump of each operation around it, and then its
// own.
std::multimap<std::vector<unsigned>, fs::path> dumps_in_tree(const fs::path& folder) {
  std::multimap<std::vector<unsigned>, fs::path> dumps;
  std::error_code error;
  const auto is_tree = [](const fs::path& path) {
    return path.filename().string().starts_with("builtin_module_");
  };
  const bool has_tree =
      is_tree(folder) ||
      std::ranges::any_of(fs::directory_iterator(folder, error),
                          [&](const auto& entry) { return is_tree(entry.path()); });
  if (!has_tree) return dumps;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    std::vector<unsigned> counts;
    for (std::string_view rest = name;
         const auto count = parse_number<unsigned>(take_until(rest, "_"));)
      counts.push_back(*count);
    if (!counts.empty() && name.ends_with(".mlir")) dumps.emplace(counts, entry->path());
  }
  return dumps;
}

}  // namespace

bool recognises(const fs::path& path) {
  return phases_in(path).size() > 1 || !dumps_in_tree(path).empty();
}

Stages open(const fs::path& folder, const LoadOptions& options) {
  const auto dumps = dumps_in_tree(folder);
  if (!dumps.empty()) {
    auto next = dumps.begin();
    std::string text;
    return mlir::stages_of_log(Source::spool([&]() -> std::string_view {
      if (next == dumps.end()) return {};
      const std::shared_ptr<Source> file = Source::open((next++)->second);
      return text = file->read(0, file->size()) + '\n';
    }));
  }
  std::vector<Stage> stages;
  const auto phases = phases_in(folder);
  for (const auto& [key, path] : phases) {
    const std::string phase =
        (path.extension() == ".mlir" ? path.stem() : path).extension().string().substr(1);
    stages.push_back(file_stage(phase, path, options));
    if (phases.begin()->first.first != phases.rbegin()->first.first)
      stages.back().group = key.first;
  }
  return Stages(std::move(stages));
}

}  // namespace irlens::mlir_folders
