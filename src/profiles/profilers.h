#pragma once

#include <filesystem>
#include <string_view>

#include "model/builder.h"
#include "model/series.h"

namespace irlens {

/// Gives the nodes the times in a profile, whose profiler is recognised by the file's content. They
/// replace any times that the model had. Throws Error if it is no profile of this model.
void add_profile(Builder& builder, const std::filesystem::path& path);

/// Throws an Error that says what to do if a file that was given as a model is a profile.
void refuse_profile_as_model(std::string_view bytes);

// Each profiler has a file of its own. Its reader sets the time of each node for one run, in
// milliseconds, and says in `gaps` what it could not join. It throws Error for another model's
// profile.
using RecognisesProfile = bool(std::string_view bytes);
using ReadProfile = void(Series& times, const Model&, std::string_view bytes);
RecognisesProfile is_trtexec_profile;
ReadProfile read_trtexec_profile;

}  // namespace irlens
