#pragma once

#include <string_view>

#include "formats/input.h"
#include "model/builder.h"

namespace irlens::executorch {

/// A .pte or a .bpte, of any version.
bool is_program(std::string_view bytes);
Builder read_program(const Input& input);

/// A .ptd. It opens as a graph that has only weights.
bool is_data_file(std::string_view bytes);
Builder read_data_file(const Input& input);

}  // namespace irlens::executorch
