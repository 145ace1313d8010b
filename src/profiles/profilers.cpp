#include "profiles/profilers.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/support/companion.h"
#include "formats/support/gzip.h"
#include "formats/support/text.h"
#include "profiles/recorded_types.h"
#include "profiles/stored_profile.h"
#include "shapes/infer_shapes.h"

namespace irlens {

namespace {

struct Profiler {
  std::string_view command;     ///< What writes the profile.
  std::string_view model_file;  ///< The model that the profile goes with.
  RecognisesProfile* recognises;
  ReadProfile* read;
};

constexpr Profiler kProfilers[] = {
    {"ExecuTorch's ETDump", "the .pte", is_etdump_profile, read_etdump_profile},
    {"`trtexec --exportProfile`", "the file that --exportLayerInfo wrote", is_trtexec_profile,
     read_trtexec_profile},
    {"ONNX Runtime's profiler", "the ONNX file", is_onnx_runtime_profile,
     read_onnx_runtime_profile},
    {"JAX's profiler", "the HLO after optimization", is_jax_profile, read_jax_profile},
    {"`vela --verbose-performance`", "the model that Vela compiled", is_vela_profile,
     read_vela_profile},
    {"TFLite's `benchmark_model`", "the .tflite", is_tflite_profile, read_tflite_profile},
};

const Profiler* find_profiler(std::string_view bytes) {
  const auto* found = std::ranges::find_if(
      kProfilers, [&](const Profiler& profiler) { return profiler.recognises(bytes); });
  return found == std::end(kProfilers) ? nullptr : found;
}

const Profiler* profiler_of_start(std::string_view bytes) {
  constexpr std::size_t kSample = 1U << 20U;
  const std::string_view start = bytes.substr(0, kSample);
  return find_profiler(is_text(start) ? to_utf8(start) : std::string(start));
}

Profile read_profile(const Model& model, const LoadOptions& options) {
  if (std::error_code missing; std::filesystem::is_directory(options.profile, missing))
    fail("it is a folder; name the file in it, such as JAX's plugins/profile/*/*.trace.json.gz");
  const std::shared_ptr<Source> source = without_gzip(Source::open(options.profile));
  const Mapping mapping(*source);
  const std::string text = is_text(mapping.bytes()) ? to_utf8(mapping.bytes()) : "";
  const std::string_view bytes = text.empty() ? mapping.bytes() : text;
  const Profiler* profiler = find_profiler(bytes);
  if (profiler == nullptr) {
    std::string commands;
    append_joined(commands, kProfilers, ", ",
                  [&](const Profiler& known) { commands += known.command; });
    fail("irlens cannot tell what wrote it; it reads the output of {}", commands);
  }
  if (!options.profile_unit.empty() && profiler->read != read_etdump_profile)
    fail("it states its own unit; only an ETDump needs one given");
  Profile profile(model);
  profiler->read(profile, model, bytes, options);
  return profile;
}

}  // namespace

Model with_profile_and_shapes(Model model, const LoadOptions& options, bool is_restored) {
  const Profile profile =
      about_file("profile", options.profile, [&] { return read_profile(model, options); });
  LoadOptions sized = options;
  if (options.infer_shapes && options.dims.empty() && options.input_shapes.empty())
    sized.input_shapes = recorded_input_shapes(model, profile);
  Builder builder(with_shapes(std::move(model), sized, is_restored));
  about_file("profile", options.profile, [&] { apply_recorded_types(builder, profile); });
  store_profile(builder, profile);
  return std::move(builder).finish_types();
}

bool starts_like_profile(std::string_view bytes) { return profiler_of_start(bytes) != nullptr; }

void refuse_profile_as_model(std::string_view bytes) {
  if (const Profiler* profiler = profiler_of_start(bytes)) {
    fail("these are timings from {}, not a model; open {}, and give this one with --profile",
         profiler->command, profiler->model_file);
  }
}

}  // namespace irlens
