#pragma once

#include "requests/caller.h"

namespace irlens::cli {

/// Does the work in a Python process, by running `irlens-convert` of the Python package.
requests::Converted run_converter(const requests::Conversion& conversion);

}  // namespace irlens::cli
