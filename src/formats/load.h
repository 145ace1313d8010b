#pragma once

#include <filesystem>
#include <string>

#include "irlens/error.h"
#include "irlens/load.h"

namespace irlens {

/// Thrown for a TensorRT plan, which callers that can reach TensorRT may still open.
class PlanError : public Error {
 public:
  using Error::Error;
};

/// Reads what a framework made of a file. Its size and external weights are the original's.
Model load_in_place_of(const std::filesystem::path& original, std::string bytes,
                       const LoadOptions& options);

}  // namespace irlens
