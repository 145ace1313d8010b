#pragma once

#include <tflite_generated.h>

#include <map>
#include <optional>
#include <set>
#include <utility>

#include "formats/support/external_files.h"
#include "formats/support/file_range.h"

namespace irlens::tflite {

/// The types and stored values of a file's tensors.
class Tensors {
 public:
  Tensors(Builder& builder, const Input& input, const fb::Root& root);

  Type type_of(const fb::Slot& slot);
  /// `none` if the file has no values for it. Tensors with one buffer and type count once.
  TensorId stored(const fb::Slot& slot, const Type& type);
  /// Whether the file holds its bytes, but they make no such tensor.
  bool is_malformed(TensorId id) const { return malformed_.contains(id); }
  /// Inside the flatbuffer or after it. Throws Error if the file is too short.
  FileRange range_of(const flatbuffers::Vector<std::uint8_t>* inside, std::uint64_t offset,
                     std::uint64_t size) const;
  FileRange buffer(std::uint32_t index) const;

  std::string_view file_bytes() const { return file_.bytes; }
  void finish() { external_.report(); }

 private:
  TensorId external(const fb::Slot& slot, const Type& type);
  TensorId sparse(const fb::Slot& slot, const Type& type, const FileRange& values);

  Builder& builder_;
  const fb::Root& root_;
  FileRange file_;
  ExternalFiles external_;
  std::map<std::uint32_t, const fb::Slice*> slices_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, TensorId> known_;
  std::set<TensorId> malformed_;
};

}  // namespace irlens::tflite
