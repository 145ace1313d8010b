#pragma once

#include "diff/differences/comparison.h"

namespace irlens::diffing {

/// A weight or constant, with the quantization that its own metadata gives it.
Reading stored_reading(Context& context, int side, ValueId id);

/// Lists the weights that one model has in another form than the other: in another element type,
/// quantized, or behind a node that converts them.
void list_converted_weights(Context& context);

}  // namespace irlens::diffing
