#pragma once

#include <string_view>

#include "formats/support/text.h"
#include "model/builder.h"

// XLA's HLO text, as JAX, TensorFlow and PyTorch/XLA print it, alone or in a log.
namespace irlens::hlo {

bool recognises(std::string_view text);
Builder read(const Text& text);

}  // namespace irlens::hlo
