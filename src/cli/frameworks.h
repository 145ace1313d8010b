#pragma once

#include <string>
#include <vector>

#include "requests/caller.h"

namespace irlens::cli {

/// Runs `irlens-convert` of the Python package, and gives its output. `framework` is for messages.
std::string run_python_helper(std::vector<std::string> arguments, std::string_view framework,
                              std::string_view input = {});

/// Does the work in such a process.
requests::Converted run_converter(const requests::Conversion& conversion);

}  // namespace irlens::cli
