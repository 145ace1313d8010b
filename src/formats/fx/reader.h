#pragma once

#include <string_view>

#include "formats/support/text.h"
#include "model/builder.h"

// torch.fx graphs as they print: `print(graph)`, and the Python of `print_readable()`,
// `print(module)` and `print(exported_program)`. The code is parsed, never run.
namespace irlens::fx {

bool recognises(std::string_view text);
Builder read(const Text& text);
/// Adds the graphs to a model. Those after the first get a number after its name.
void read_into(Builder& builder, const Text& text, std::string_view first_name);

}  // namespace irlens::fx
