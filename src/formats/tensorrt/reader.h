#pragma once

#include <filesystem>
#include <string_view>

#include "formats/json.h"
#include "model/builder.h"

// What TensorRT's engine inspector says about an engine's layers.
namespace irlens::tensorrt {

/// What `trtexec --exportLayerInfo` writes.
bool recognises_json(const Json& root);
Builder read_json(const Json& root);

/// The inspector's other form, with one line for each layer, as in the log of `--dumpLayerInfo`.
bool recognises_lines(std::string_view text);
Builder read_lines(std::string_view text);

/// What `trtexec --exportProfile` writes.
bool is_profile(const Json& root);
/// Gives each node the time of the layer with its name. Throws Error if none has one.
void join_profile(Builder& builder, const std::filesystem::path& path);

}  // namespace irlens::tensorrt
