#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "base/fail.h"
#include "os/source.h"

namespace irlens {

/// A file that is read beside a model.
struct Companion {
  explicit Companion(const std::filesystem::path& path)
      : source(Source::open(path)), mapping(*source) {}

  std::shared_ptr<Source> source;
  Mapping mapping;
};

/// Runs `read`, and puts the file's role and path in front of any Error that it throws.
template <class Read>
auto about_file(std::string_view what, const std::filesystem::path& path, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    fail("{} {}: {}", what, path.string(), error.what());
  }
}

}  // namespace irlens
