#pragma once

#include <string_view>

#include "formats/support/text.h"
#include "model/builder.h"

// TorchScript's IR as text: `print(module.graph)`, and what torch._lazy's backend lowers to.
namespace irlens::torchscript {

bool recognises(std::string_view text);
Builder read(const Text& text);

}  // namespace irlens::torchscript
