#pragma once

#include <filesystem>
#include <memory>

#include "irlens/error.h"
#include "irlens/load.h"
#include "model/builder.h"
#include "os/source.h"

namespace irlens {

/// Thrown for a TensorRT plan, which callers that can reach TensorRT may still open.
class PlanError : public Error {
 public:
  using Error::Error;
};

/// Reads a file of any format, recognised by its content. External weights are looked for beside
/// `path`.
Builder read_source(const std::shared_ptr<Source>& stored, const std::filesystem::path& path,
                    const LoadOptions& options);

/// False also for a pipe, which can be read only once.
bool is_executorch_program(const std::filesystem::path& path);

/// Reads the folder of a failure bundle.
Builder read_bundle(const std::filesystem::path& folder, const LoadOptions& options);

}  // namespace irlens
