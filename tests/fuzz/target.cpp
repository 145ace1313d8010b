#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <string_view>

#include "dumps/run.h"
#include "exercise.h"
#include "irlens/check.h"
#include "irlens/compare.h"
#include "irlens/diff.h"
#include "irlens/draw.h"
#include "irlens/error.h"
#include "irlens/load.h"
#include "os/output_file.h"
#include "profiles/profilers.h"

namespace irlens {
namespace {

constexpr const char* kCompanion = "companion";

Model fixture(const std::filesystem::path& name, const LoadOptions& options = {}) {
  return load(std::filesystem::path(IRLENS_ROOT "/tests/fixtures") / name, options);
}

std::filesystem::path profiled_model() {
  const std::shared_ptr<Source> file = Source::open(kCompanion);
  const std::string bytes = file->read(0, file->size());
  if (is_etdump_profile(bytes)) return "executorch/classifier.pte";
  if (is_onnx_runtime_profile(bytes)) return std::filesystem::absolute("model.onnx");
  if (is_jax_profile(bytes)) return "runs/layers.hlo";
  if (is_vela_profile(bytes)) return "tflite/classifier_vela.tflite";
  return is_tflite_profile(bytes) ? "tflite/classifier.tflite" : "tensorrt/layers.json";
}

void compare_values() {
  static const Model exported = fixture("pt2/classifier.pt2");
  static const Model program = fixture("executorch/classifier.pte");
  const bool is_etdump = dumps::is_etdump_file(kCompanion);
  CompareOptions options{
      .values = {IRLENS_ROOT "/tests/fixtures/runs/classifier_values.npz", kCompanion}};
  if (is_etdump)
    options.debug_buffers[1] = IRLENS_ROOT "/tests/fixtures/runs/classifier_values.bin";
  const RunComparison found = compare_runs(exported, is_etdump ? program : exported, options);
  comparison_text(found, true);
  comparison_json(found);
}

// For the files that come with a model. Each gives the model, if the file has changed it.
const std::map<std::string_view, std::optional<Model> (*)()>& companion_readers() {
  using Read = std::optional<Model>;
  static const std::map<std::string_view, Read (*)()> readers{
      {"etrecord",
       []() -> Read { return fixture("executorch/xnnpack.pte", {.etrecord = kCompanion}); }},
      {"ptd",
       []() -> Read { return fixture("executorch/external.pte", {.ptd_files = {kCompanion}}); }},
      {"profile", []() -> Read { return fixture(profiled_model(), {.profile = kCompanion}); }},
      {"values",
       []() -> Read {
         compare_values();
         return {};
       }},
      {"stages",
       []() -> Read {
         diff_passes(kCompanion, {.nodes = true});
         return {};
       }},
      {"expect",
       []() -> Read {
         static const Model model = fixture("executorch/xnnpack.pte");
         report(model, check(model, {.expect = kCompanion}), {.format = ReportFormat::junit});
         update_expectations(model, {.expect = kCompanion});
         return {};
       }},
      {"data", []() -> Read {
         static const Model model = fixture("tensorrt/layers.json");
         draw(model, DrawFormat::html, {.data = kCompanion});
         return {};
       }}};
  return readers;
}

// Content decides among the readers of models, so there the seeds say which one is at work.
std::optional<Model> read(std::string_view bytes) {
  static const char* const reader = secure_getenv("IRLENS_READER");
  const auto found = companion_readers().find(reader == nullptr ? "" : reader);
  if (found == companion_readers().end()) return load_bytes(std::string(bytes));
  write_file(kCompanion, bytes);
  return found->second();
}

}  // namespace
}  // namespace irlens

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  std::optional<irlens::Model> model;
  try {
    model = irlens::read(bytes);
  } catch (const irlens::Error&) {
    return 0;
  }
  // The rest takes far longer than reading, and would starve the readers.
  if (model && std::hash<std::string_view>()(bytes) % 4 == 0) irlens::use_in_every_way(*model);
  return 0;
}
