#pragma once

#include "diff/differences/comparison.h"

namespace irlens::diffing {

/// Lists the weights that one model has in another form than the other: in another element type,
/// quantized, or behind a node that converts them.
void list_converted_weights(Context& context);

}  // namespace irlens::diffing
