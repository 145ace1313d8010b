#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/support/input.h"
#include "model/builder.h"

namespace irlens {

/// Finds the weight files that a model names, and keeps it from naming any outside its directory.
class ExternalFiles {
 public:
  ExternalFiles(Builder& builder, const Input& input) : builder_(builder), input_(input) {}

  /// Without a length, the rest of the file. Reads nothing.
  TensorData locate(std::string_view location, std::uint64_t offset,
                    std::optional<std::uint64_t> length);

  /// Gives one diagnostic for each file that is missing, refused or too short.
  void report();

 private:
  struct File {
    const Source* source = nullptr;
    std::string_view problem;
    std::size_t tensors_lost = 0;
  };

  std::filesystem::path resolve(std::string_view location) const;

  Builder& builder_;
  const Input& input_;
  std::map<std::string_view, File> files_;
};

}  // namespace irlens
