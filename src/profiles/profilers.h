#pragma once

#include <string_view>

#include "irlens/load.h"
#include "profiles/profile.h"

namespace irlens {

/// The model with its shapes, and with what `options.profile` measured, in place of what an earlier
/// profile gave it. The profiler is recognised by the file's content. Throws Error if it is no
/// profile of this model.
Model with_profile_and_shapes(Model model, const LoadOptions& options, bool is_restored);

/// Throws an Error that says what to do if a file that was given as a model is a profile.
void refuse_profile_as_model(std::string_view bytes);

/// Whether a file that starts so is a profile.
bool starts_like_profile(std::string_view bytes);

// Each profiler has a file of its own. It gets text as UTF-8. Its reader throws Error for another
// model's profile.
using RecognisesProfile = bool(std::string_view bytes);
using ReadProfile = void(Profile&, const Model&, std::string_view bytes, const LoadOptions&);
RecognisesProfile is_trtexec_profile, is_onnx_runtime_profile, is_etdump_profile, is_vela_profile,
    is_jax_profile, is_tflite_profile;
ReadProfile read_trtexec_profile, read_onnx_runtime_profile, read_etdump_profile, read_vela_profile,
    read_jax_profile, read_tflite_profile;

}  // namespace irlens
