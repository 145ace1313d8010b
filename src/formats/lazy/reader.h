#pragma once

#include <string_view>

#include "formats/support/text.h"
#include "model/builder.h"

// The `IR { }` blocks that torch._lazy and PyTorch/XLA print, alone or in a dump or a log.
namespace irlens::lazy {

bool recognises(std::string_view text);
Builder read(const Text& text);

}  // namespace irlens::lazy
