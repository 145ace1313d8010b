// The public `load` functions. They are in this folder because a profile is joined to a model
// as it is loaded; the readers themselves are in formats/.

#include "profiles/load.h"

#include "base/fail.h"
#include "base/strings.h"
#include "formats/bundle/reader.h"
#include "formats/load.h"
#include "formats/stages/file_graphs.h"
#include "formats/stages/sources.h"
#include "formats/support/gzip.h"
#include "formats/torch_compile/reader.h"
#include "formats/without_weights.h"
#include "profiles/profilers.h"
#include "shapes/infer_shapes.h"

namespace irlens {
namespace {

Builder read_model(const std::shared_ptr<Source>& source, const std::filesystem::path& path,
                   const LoadOptions& options) {
  try {
    return read_source(source, path, options);
  } catch (const Error&) {
    const std::shared_ptr<Source> plain = without_gzip(source);
    refuse_profile_as_model(Mapping(*plain, copy_without_weights).bytes());
    throw;
  }
}

Model finish_with_profile(Builder builder, const LoadOptions& options) {
  const bool is_restored = builder.is_restored();
  Model model = choose_graph(std::move(builder), options.graph);
  return options.profile.empty() ? with_shapes(std::move(model), options, is_restored)
                                 : with_profile_and_shapes(std::move(model), options, is_restored);
}

}  // namespace

Model load(const std::filesystem::path& path, const LoadOptions& options) {
  const std::string name = path == "-" ? "standard input" : path.string();
  std::error_code missing;
  const bool is_folder =
      std::filesystem::is_directory(path, missing) && !bundle_format::is_bundle(path);
  if (is_folder ? is_folder_of_stages(path) : names_stage_of_log(path, options.graph))
    return stage_of_folder(path, options);
  try {
    if (const auto log = is_folder ? torch_compile::index_of_folder(path) : std::nullopt)
      return finish_with_profile(torch_compile::read(*log), options);
    if (path.empty() || !bundle_format::is_bundle(path))
      return finish_with_profile(read_model(Source::open(path), path, options), options);
    return finish_with_profile(read_bundle(path, options), options);
  } catch (const PlanError& error) {
    throw PlanError(concat(name, ": ", error.what()));
  } catch (const Error& error) {
    fail("{}: {}", name, error.what());
  }
}

Model load_bytes(std::string bytes, const LoadOptions& options) {
  return finish_with_profile(read_model(std::make_shared<Source>(std::move(bytes)), {}, options),
                             options);
}

Model load_in_place_of(const std::filesystem::path& original, std::string bytes,
                       const LoadOptions& options) {
  Builder builder = read_model(std::make_shared<Source>(std::move(bytes)), original, options);
  builder.info().file_size = Source::refer_to(original)->size();
  return finish_with_profile(std::move(builder), options);
}

}  // namespace irlens
