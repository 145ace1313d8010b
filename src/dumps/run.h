#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "dumps/containers.h"
#include "irlens/model.h"

namespace irlens::dumps {

/// What one run saved of the values of a model's main graph.
struct Run {
  /// Null if it saved none.
  const DumpedTensor* of(ValueId id) const {
    const auto found = tensors.find(id);
    return found == tensors.end() ? nullptr : &found->second;
  }

  std::map<ValueId, DumpedTensor> tensors;
  std::vector<std::string> notes;  ///< On what was not used.
};

struct DumpFiles {
  std::filesystem::path values;
  std::filesystem::path debug_buffer;  ///< Of an ETDump. If it is empty, `read_runs` fills it in.
};

/// The runs of two models. If the second file is empty or the same, it may hold two runtimes, one
/// for each. Throws Error if a dump is damaged or of another model.
std::array<std::vector<Run>, 2> read_runs(const std::array<const Model*, 2>& models,
                                          std::array<DumpFiles, 2>& files);

bool is_etdump_file(const std::filesystem::path& path);

// The rest is for the files of this folder.

Run run_of_named(const Model& model, NamedTensors tensors);
std::vector<Run> runs_of_etdump(const Model& program, DumpFiles& files);

}  // namespace irlens::dumps
