#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/builder.h"
#include "profiles/profile.h"

// The shapes that a profiler saw in its run.
namespace irlens {

/// For LoadOptions::input_shapes: those of the inputs whose sizes the model leaves open.
std::map<std::string, std::vector<std::string>> recorded_input_shapes(const Model& model,
                                                                      const Profile& profile);

/// Gives them to the values whose sizes are still not known. Throws Error if they contradict sizes
/// that are.
void apply_recorded_types(Builder& builder, const Profile& profile);

}  // namespace irlens
