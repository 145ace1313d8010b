#pragma once

#include <string_view>

#include "formats/support/file_range.h"

namespace irlens {

/// Bytes that irlens cannot interpret, as a uint8 tensor, so that they are compared by content.
TensorId opaque_bytes(Builder& builder, const FileRange& range);
/// For bytes that are not a range of a file. They are copied.
TensorId opaque_bytes(Builder& builder, std::string_view bytes);

}  // namespace irlens
