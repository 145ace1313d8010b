#include "formats/torch_export/reader.h"

#include <algorithm>

#include "base/fail.h"
#include "base/unicode.h"
#include "formats/torch_export/program.h"
#include "formats/torch_export/raw_weights.h"

namespace irlens::torch_export {
namespace {

constexpr std::string_view kFlatEntry = "serialized_exported_program.json";
constexpr std::string_view kModels = "models/";
constexpr std::string_view kExtension = ".json";

struct ProgramEntry {
  std::string path;
  std::string root;
  std::string name;
};

// Up to torch 2.7 an archive is flat. Since then it is `<root>/models/<name>.json`.
std::vector<ProgramEntry> find_programs(const ZipArchive& archive) {
  std::vector<ProgramEntry> programs;
  for (const auto& [path, entry] : archive.entries()) {
    const std::size_t file = path.rfind('/') + 1;
    const std::string folder = path.substr(0, file);
    if (path.substr(file) == kFlatEntry) {
      programs.push_back({path, folder, "model"});
    } else if (folder.ends_with(kModels) && path.ends_with(kExtension)) {
      const std::string root = folder.substr(0, file - kModels.size());
      if (archive.find(root + "archive_format") == nullptr) continue;
      programs.push_back({path, root, path.substr(file, path.size() - file - kExtension.size())});
    }
  }
  return programs;
}

void read_program(Context& context, const Json& root, std::string_view name,
                  WeightFinder find_weight) {
  Builder& builder = context.builder;
  try {
    Program program(context, root, std::move(find_weight));
    builder.info() = {"pt2", builder.copy(program.version()), builder.copy(program.producer())};
    program.read(name);
  } catch (const Error& error) {
    fail("the exported program {} is damaged: {}; save it again", in_quotes(name), error.what());
  }
}

}  // namespace

bool recognises(const ZipArchive& archive) { return !find_programs(archive).empty(); }

void read(Builder& builder, ZipArchive& archive) {
  Context context(builder);
  for (const ProgramEntry& entry : find_programs(archive)) {
    const JsonDocument document(archive.read(entry.path));
    RawWeights weights(builder, archive, entry.root, entry.name);
    read_program(
        context, document.root(), entry.name,
        weights.exist() ? std::bind_front(&RawWeights::find, &weights) : pickled_weights(builder));
    weights.report();
  }
}

bool recognises_json(const Json& root) { return member(root, "graph_module") != nullptr; }

Builder read_json(const Json& root) {
  Builder builder;
  Context context(builder);
  read_program(context, root, "model", [&](std::string_view, const Type& type) {
    return Weight{
        builder.add(Tensor{.type = type}, TensorData::absent(MissingCause::not_in_program_json))};
  });
  return builder;
}

}  // namespace irlens::torch_export
