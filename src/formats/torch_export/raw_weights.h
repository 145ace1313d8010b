#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/name_table.h"
#include "formats/support/json.h"
#include "formats/support/zip.h"
#include "formats/torch_export/program.h"

namespace irlens::torch_export {

/// The weights of one program in an archive that stores them as plain bytes.
class RawWeights {
 public:
  /// `root` is the folder that everything in the archive is in.
  RawWeights(Builder& builder, ZipArchive& archive, const std::string& root,
             std::string_view program);

  /// False for the archives that pickle them all.
  bool exist() const { return !configs_.empty(); }
  Weight find(std::string_view target, const Type& type);
  /// Gives one diagnostic for all that should be there and are not.
  void report();

 private:
  struct Listed {
    std::string folder;
    const Json* json = nullptr;
  };

  TensorData locate(const ZipArchive::Entry& entry, const Type& type, const StridedView& view);

  Builder& builder_;
  const ZipArchive& archive_;
  bool is_big_endian_ = false;
  std::vector<std::unique_ptr<JsonDocument>> configs_;
  NameTable<Listed> listed_;
  std::map<std::string, TensorId> tied_;
  std::map<std::string_view, ElementType> first_elements_;  // By storage.
  std::size_t missing_count_ = 0;
};

}  // namespace irlens::torch_export
