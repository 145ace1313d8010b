#include "profiles/profilers.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/support/companion.h"
#include "profiles/stored_times.h"

namespace irlens {

namespace {

struct Profiler {
  std::string_view command;     ///< What writes the profile.
  std::string_view model_file;  ///< The model that the profile goes with.
  RecognisesProfile* recognises;
  ReadProfile* read;
};

constexpr Profiler kProfilers[] = {
    {"`trtexec --exportProfile`", "the file that --exportLayerInfo wrote", is_trtexec_profile,
     read_trtexec_profile},
};

const Profiler* find_profiler(std::string_view bytes) {
  const auto* found = std::ranges::find_if(
      kProfilers, [&](const Profiler& profiler) { return profiler.recognises(bytes); });
  return found == std::end(kProfilers) ? nullptr : found;
}

}  // namespace

void add_profile(Builder& builder, const std::filesystem::path& path) {
  about_file("profile", path, [&] {
    const Companion file(path);
    const Profiler* profiler = find_profiler(file.mapping.bytes());
    if (profiler == nullptr) {
      std::string commands;
      append_joined(commands, kProfilers, " or ",
                    [&](const Profiler& known) { commands += known.command; });
      fail("it is not what {} writes", commands);
    }
    Series times{.nodes = std::vector<Figure>(builder.model().nodes().size())};
    profiler->read(times, builder.model(), file.mapping.bytes());
    store_times(builder, times);
    for (const std::string& gap : times.gaps) builder.note(gap);
  });
}

void refuse_profile_as_model(std::string_view bytes) {
  if (const Profiler* profiler = find_profiler(bytes)) {
    fail("these are timings from {}, not a model; open {}, and give this one with --profile",
         profiler->command, profiler->model_file);
  }
}

}  // namespace irlens
