#include "formats/stages/xla_dump.h"

#include <algorithm>
#include <optional>
#include <set>
#include <span>

#include "base/strings.h"
#include "formats/stages/sources.h"
#include "formats/support/scanner.h"

namespace irlens::xla_dump {
namespace {

constexpr std::string_view kPipelineStart = "pipeline-start";

struct DumpFile {
  std::uint64_t module_number = 0;
  std::string module;
  std::uint64_t order = 0;
  std::string label;
  std::filesystem::path path;
  // Empty before and after all passes.
  std::string pipeline;
  std::string pass;
  std::string next_pass;

  auto operator<=>(const DumpFile&) const = default;
};

// `module_0004.jit_f.0019.copy-insertion.after_removing_unnecessary_copies`
std::optional<DumpFile> parse_step_of_pass(std::string_view name, std::uint64_t module_number,
                                           const std::filesystem::path& path) {
  std::vector<std::string> parts;
  while (!name.empty()) parts.emplace_back(take_until(name, "."));
  if (parts.size() < 5) return std::nullopt;
  const std::vector<std::string> own(parts.end() - 3, parts.end());
  const auto order = parse_number<std::uint32_t>(own[0]);
  if (!order) return std::nullopt;
  parts.resize(parts.size() - 3);
  return DumpFile{module_number, join(parts, "."), *order + 1ULL, join(own, " "), path, "", own[1],
                  own[1]};
}

// `module_0004.jit_f.0036.PIPELINE.after_fusion.before_copy-insertion.txt`. A module's own name may
// have dots, and a timestamp may come first.
std::optional<DumpFile> parse_name(const std::filesystem::path& path) {
  const std::string whole = path.filename().string();
  std::string_view name =
      std::string_view(whole).substr(std::min(whole.find("module_"), whole.size()));
  if (name.ends_with(".gz")) name.remove_suffix(3);
  if (!name.ends_with(".txt")) return std::nullopt;
  name.remove_suffix(4);
  std::string_view digits = name.substr(std::string_view("module_").size());
  const auto number = parse_number<std::uint64_t>(take_until(digits, "."));
  if (!number) return std::nullopt;
  const std::size_t last = name.rfind('.');
  const std::string_view end = name.substr(last + 1);
  if (const std::size_t after = name.rfind(".after_", name.rfind(".before_"));
      after != std::string_view::npos && after < last && end != "before_optimizations") {
    const std::size_t pipeline = name.rfind('.', after - 1);
    const std::size_t step = name.rfind('.', pipeline - 1);
    const std::string_view counter = name.substr(step + 1, pipeline - step - 1);
    const auto order = parse_number<std::uint32_t>(counter);
    if (!order || pipeline == std::string_view::npos || step == std::string_view::npos)
      return std::nullopt;
    std::string_view rest = name.substr(after + std::string_view(".after_").size());
    const std::string pass(take_until(rest, ".before_"));
    const std::string pipeline_name(name.substr(pipeline + 1, after - pipeline - 1));
    // What differs at the start of a pipeline was done by whatever ran since the last dump.
    return DumpFile{*number,
                    std::string(name.substr(0, step)),
                    *order + 1ULL,
                    concat(counter, ' ', pass == kPipelineStart ? "before " + pipeline_name : pass),
                    path,
                    pipeline_name,
                    pass,
                    std::string(rest)};
  }
  if (end != "before_optimizations" && !end.ends_with("after_optimizations"))
    return parse_step_of_pass(name, *number, path);
  // A GPU's name has a dot, as in `sm_8.0_gpu_after_optimizations`.
  const std::size_t stop = std::min(last, name.rfind(".sm_"));
  return DumpFile{*number, std::string(name.substr(0, stop)),
                  end == "before_optimizations" ? 0 : UINT64_MAX,
                  std::string(name.substr(stop + 1)), path};
}

std::vector<DumpFile> files_in(const std::filesystem::path& folder) {
  std::vector<DumpFile> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (std::optional<DumpFile> file = parse_name(entry.path())) files.push_back(std::move(*file));
  }
  std::ranges::sort(files);
  return files;
}

// The pattern `.*` dumps the start of every pipeline and each pass that changes something. Any
// other dumps the passes that it names, from before and after, and numbers those files in a row.
bool is_filtered(std::span<const DumpFile> files) {
  std::set<std::string_view> started;
  std::uint64_t order = 0;
  bool lacks_a_start = false;
  for (const DumpFile& file : files) {
    if (file.pass.empty()) continue;
    if (file.order != ++order) return false;
    if (file.pass == kPipelineStart) started.insert(file.pipeline);
    lacks_a_start = lacks_a_start || (!file.pipeline.empty() && !started.contains(file.pipeline));
  }
  return lacks_a_start;
}

void add_module(std::vector<Stage>& stages, std::span<const DumpFile> files,
                const LoadOptions& options) {
  const bool has_some_passes = is_filtered(files);
  for (const DumpFile* previous = nullptr; const DumpFile& file : files) {
    Stage& stage = stages.emplace_back(file_stage(file.label, file.path, options));
    stage.group = file.module;
    stage.follows_a_gap = previous != nullptr && !file.pass.empty() &&
                          file.pass != kPipelineStart &&
                          (file.order != previous->order + 1 ||
                           (has_some_passes && file.pass != previous->next_pass));
    previous = &file;
  }
}

}  // namespace

bool recognises(const std::filesystem::path& path) { return !files_in(path).empty(); }

Stages open(const std::filesystem::path& folder, const LoadOptions& options) {
  std::vector<Stage> stages;
  const std::vector<DumpFile> files = files_in(folder);
  for (auto first = files.begin(); first != files.end();) {
    const auto end = std::find_if(
        first, files.end(), [&](const DumpFile& file) { return file.module != first->module; });
    add_module(stages, {first, end}, options);
    first = end;
  }
  return Stages(std::move(stages));
}

}  // namespace irlens::xla_dump
