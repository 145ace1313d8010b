#include "requests/input.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "formats/stages/file_graphs.h"
#include "match/traced.h"
#include "model/builder.h"
#include "model/storage.h"
#include "os/files.h"

namespace irlens::requests {
namespace {

namespace fs = std::filesystem;

bool is_existing_file(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

std::optional<FileStatus> status_of_input(const fs::path& path) {
  if (path != "-") return status_of(path);
  Descriptor borrowed(kStandardInput);
  const std::optional<FileStatus> status = status_of(borrowed);
  borrowed.release();
  return status;
}

bool is_same_file(const fs::path& input, const fs::path& output) {
  const std::optional<FileStatus> read = status_of_input(input);
  const std::optional<FileStatus> written = status_of(output);
  return read && written && read->identity == written->identity;
}

[[noreturn]] void fail_as_companion(const fs::path& path) {
  fail("{} is read with the model; choose another output path", path.string());
}

}  // namespace

void InputFiles::refuse_to_overwrite(const fs::path& output) const {
  if (!is_existing_file(output)) return;
  const auto is_output = [&](const fs::path& file) { return is_same_file(file, output); };
  if (std::ranges::any_of(models, is_output))
    fail("{} is the model itself; choose another output path", output.string());
  if (std::ranges::any_of(companions, is_output)) fail_as_companion(output);
}

void Input::refuse_to_overwrite(const fs::path& output) const {
  if (!is_existing_file(output)) return;
  files.refuse_to_overwrite(output);
  if (Storage::reads(*model, output)) fail_as_companion(output);
  // With --ignore-external-data the model has not opened its weight files, so compare by name too.
  if (weights_folder.empty()) return;
  std::set<std::string_view> locations{""};
  for (const Tensor& tensor : model->tensors()) {
    if (locations.insert(tensor.location).second &&
        is_same_file(weights_folder / tensor.location, output))
      fail_as_companion(output);
  }
}

Input Input::with_graph(const std::string& graph) const {
  Input result = *this;
  result.model = std::make_shared<Model>(choose_graph(Builder(*model), graph));
  return result;
}

Input Input::traced_to(const std::vector<Input>& earlier) const {
  Input result = *this;
  std::vector<Stage> stages;
  for (const Input& stage : earlier) {
    const std::string label(stage.title.empty() ? stage.model->info().format : stage.title);
    stages.push_back(model_stage(label, stage.model));
    for (const auto* paths : {&stage.files.models, &stage.files.companions})
      result.files.companions.insert(result.files.companions.end(), paths->begin(), paths->end());
  }
  std::ranges::reverse(stages);
  result.model = std::make_shared<Model>(traced_through(*model, Stages(std::move(stages))));
  return result;
}

}  // namespace irlens::requests
