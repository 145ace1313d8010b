#pragma once

#include <filesystem>
#include <string_view>

#include "model/builder.h"

namespace irlens {

/// Gives the nodes the times in a profile, whose profiler is recognised by the file's content. They
/// replace any times that the model had. Throws Error if it is no profile of this model.
void add_profile(Builder& builder, const std::filesystem::path& path);

/// Throws an Error that says what to do if a file that was given as a model is a profile.
void refuse_profile_as_model(std::string_view bytes);

}  // namespace irlens
