#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "extract/onnx_copier.h"
#include "irlens/model.h"

namespace irlens {

/// Gathers the external tensors of an ONNX piece into one file.
class WeightsFile {
 public:
  WeightsFile(const Model& model, std::string_view name);

  /// An OnnxCopier::TensorEdit. It adds an external tensor's bytes to this file, and returns the
  /// TensorProto with its new location.
  std::optional<Spliced> take(OnnxCopier& copier, std::string_view tensor);

  const Spliced& content() const { return content_; }
  /// How many tensors still point to their old file, because their values could not be read.
  std::size_t missing_count() const { return missing_count_; }
  /// Whether one of those old files has the same name as this file.
  bool has_name_of_missing_file() const { return has_name_of_missing_file_; }

 private:
  std::uint64_t offset_of(const Source& source, std::uint64_t offset, std::uint64_t size);

  std::string_view name_;
  std::map<std::string_view, const Source*> sources_;
  std::map<std::tuple<const Source*, std::uint64_t, std::uint64_t>, std::uint64_t> offsets_;
  Spliced content_;
  std::size_t missing_count_ = 0;
  bool has_name_of_missing_file_ = false;
};

}  // namespace irlens
