#pragma once

#include <string>

#include "irlens/load.h"

namespace irlens::cli {

/// What takes a framework. It goes through `irlens-convert`, which comes with the Python package.
struct Conversion {
  bool infer_shapes = false;
  bool infer_ranks = false;  ///< Only with `infer_shapes`.
  bool as_network = false;
  bool weights = false;  ///< Whether a network's weights will be read.
};

/// Like `load`, and also opens TensorRT plans. Throws Error, naming what to install, if it cannot.
Model load_with_frameworks(const std::string& file, const LoadOptions& options,
                           const Conversion& conversion);

}  // namespace irlens::cli
