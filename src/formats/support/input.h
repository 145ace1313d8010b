#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "irlens/load.h"
#include "os/source.h"

namespace irlens {

/// What a reader is given. The mapping ends with the reader, so it must copy what it keeps.
struct Input {
  std::shared_ptr<Source> source;
  Mapping& mapping;
  std::filesystem::path path;  ///< Empty for bytes from memory.
  const LoadOptions& options;

  std::string_view bytes() const { return mapping.bytes(); }
};

}  // namespace irlens
