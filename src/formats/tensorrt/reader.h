#pragma once

#include <string_view>
#include <vector>

#include "formats/support/json.h"
#include "formats/support/text.h"
#include "model/builder.h"

// What TensorRT's engine inspector says about an engine's layers.
namespace irlens::tensorrt {

/// What `trtexec --exportLayerInfo` writes.
bool recognises_json(const Json& root);
Builder read_json(const Json& root);
/// Returns its graphs. Where a file has several engines, each needs a name.
std::vector<GraphId> add_engine(Builder& builder, const Json& root, std::string_view name);

/// The inspector's other form, with one line for each layer, as in the log of `--dumpLayerInfo`.
bool recognises_lines(std::string_view text);
Builder read_lines(const Text& text);

}  // namespace irlens::tensorrt
