#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <string_view>

#include "exercise.h"
#include "irlens/check.h"
#include "irlens/draw.h"
#include "irlens/error.h"
#include "irlens/load.h"
#include "os/output_file.h"

namespace irlens {
namespace {

constexpr const char* kCompanion = "companion";

Model fixture(const char* name, const LoadOptions& options = {}) {
  return load(std::filesystem::path(IRLENS_ROOT "/tests/fixtures") / name, options);
}

// For the files that come with a model. Each gives the model, if the file has changed it.
const std::map<std::string_view, std::optional<Model> (*)()>& companion_readers() {
  using Read = std::optional<Model>;
  static const std::map<std::string_view, Read (*)()> readers{
      {"etrecord",
       []() -> Read { return fixture("executorch/xnnpack.pte", {.etrecord = kCompanion}); }},
      {"ptd",
       []() -> Read { return fixture("executorch/external.pte", {.ptd_files = {kCompanion}}); }},
      {"profile",
       []() -> Read { return fixture("tensorrt/layers.json", {.profile = kCompanion}); }},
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
