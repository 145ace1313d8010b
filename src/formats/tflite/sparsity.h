#pragma once

#include <tflite_generated.h>

#include <cstdint>
#include <vector>

#include "model/builder.h"

namespace irlens::tflite {

/// For each stored element of a sparse tensor, its row-major place. Throws Error if they do not
/// fit.
std::vector<std::uint64_t> sparse_places(Builder& builder, const fb::Slot& slot);

}  // namespace irlens::tflite
