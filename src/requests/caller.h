#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "irlens/model.h"

namespace irlens::requests {

/// Work on a file that only a framework can do. With none of the switches, it is to open a TensorRT
/// plan. python/irlens/_frameworks.py does the work.
struct Conversion {
  std::filesystem::path file;  ///< Empty if the model is in `content`.
  std::string_view content;
  bool shape_inference = false;
  bool as_network = false;  ///< Parse ONNX to a TensorRT network.
  bool weights = false;     ///< Whether that network's weights will be read.
  std::filesystem::path external_data_dir;
  std::filesystem::path profile;

  std::string_view framework() const {
    return shape_inference && !as_network ? "onnx" : "tensorrt";
  }
};

/// A file's contents that `load` reads, or a model that already has its profile.
using Converted = std::variant<std::string, std::shared_ptr<Model>>;

/// What differs between the command and Python.
struct Caller {
  bool uses_keywords = false;  ///< Messages name an option as `depth=`, and not as `--depth`.
  bool wants_colour = false;
  /// Throws Error, which names what to install if that is the cause.
  Converted (*convert)(const Conversion&) = nullptr;
};

}  // namespace irlens::requests
