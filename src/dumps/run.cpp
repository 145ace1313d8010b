#include "dumps/run.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "formats/executorch/etdump.h"
#include "formats/support/companion.h"
#include "model/element_type.h"

namespace irlens::dumps {
namespace {

bool contradicts(const Type& type, const DumpedTensor& tensor) {
  const std::optional<std::uint64_t> count = type.element_count();
  return count &&
         *count * (traits(type.element).encoding == Encoding::complex ? 2 : 1) != tensor.count();
}

// A few may differ: a faulty kernel's result, or a size that the file gives as an upper bound.
void require_fitting_sizes(const Model& model, const Run& run) {
  const auto misfits = [&](const auto& entry) {
    return contradicts(model[entry.first].type, entry.second);
  };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(run.tensors, misfits));
  if (2 * count <= run.tensors.size()) return;
  const auto& [id, tensor] = *std::ranges::find_if(run.tensors, misfits);
  fail("it is of another model or of other sizes: {} is {} in the model and {} here{}",
       in_quotes(model[id].name), to_string(model[id].type), tensor.type_text(),
       count > 1 ? concat(", and ", count - 1, " more differ") : "");
}

std::vector<Run> runs_of(const Model& model, NamedRuns named) {
  std::vector<Run> runs;
  for (NamedTensors& tensors : named) {
    require_fitting_sizes(model, runs.emplace_back(run_of_named(model, std::move(tensors))));
  }
  return runs;
}

}  // namespace

bool is_etdump_file(const std::filesystem::path& path) {
  constexpr std::uint64_t kStart = 16;
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return false;
  const std::shared_ptr<Source> file = Source::open(path);
  return executorch::is_etdump(file->read(0, std::min(file->size(), kStart)));
}

std::array<std::vector<Run>, 2> read_runs(const std::array<const Model*, 2>& models,
                                          std::array<DumpFiles, 2>& files) {
  const bool is_alone = files[1].values.empty();
  if (is_alone) files[1].values = files[0].values;
  std::error_code missing;
  const bool is_shared =
      is_alone || std::filesystem::equivalent(files[0].values, files[1].values, missing);
  std::array<std::vector<Run>, 2> runs;
  for (const std::size_t side : {0U, 1U}) {
    runs[side] = about_file(side == 0 ? "A's values" : "B's values", files[side].values, [&] {
      const bool is_etdump = is_etdump_file(files[side].values);
      std::vector<NamedRuns> runners =
          is_etdump ? std::vector<NamedRuns>(1) : read_named_tensors(files[side].values);
      if (is_alone && runners.size() == 1)
        fail("it holds the run of one model; give a dump for each model");
      if (runners.size() > (is_shared ? 2 : 1))
        fail("it has the results of {} runners; give a file of two by itself, or a file for each",
             runners.size());
      return is_etdump
                 ? runs_of_etdump(*models[side], files[side])
                 : runs_of(*models[side], std::move(runners[std::min(side, runners.size() - 1)]));
    });
  }
  return runs;
}

}  // namespace irlens::dumps
