#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>

#include "formats/support/external_files.h"
#include "formats/support/file_range.h"
#include "formats/tflite/schema.h"

namespace irlens::tflite {

/// The types and stored values of a file's tensors.
class Tensors {
 public:
  Tensors(Builder& builder, const Input& input, const fb::Model& root);

  Type type_of(const fb::Tensor& fb_tensor);
  /// `none` if the file has no values for it. Tensors with one buffer and type count once.
  TensorId stored(const fb::Tensor& fb_tensor, const Type& type);
  /// Whether the file has bytes for the tensor, but they do not fit its type.
  bool is_malformed(TensorId id) const { return malformed_.contains(id); }
  /// The bytes of a buffer, which are either `inside` the flatbuffer or at an offset after it.
  /// Throws Error if the file is too short.
  FileRange range_of(const flatbuffers::Vector<std::uint8_t>* inside, std::uint64_t offset,
                     std::uint64_t size) const;
  FileRange buffer(std::uint32_t index) const;

  std::string_view file_bytes() const { return file_.bytes; }
  void finish() { external_.report(); }

 private:
  TensorId external(const fb::Tensor& fb_tensor, const Type& type);
  TensorId sparse(const fb::Tensor& fb_tensor, const Type& type, const FileRange& values);

  Builder& builder_;
  const fb::Model& root_;
  FileRange file_;
  ExternalFiles external_;
  std::map<std::uint32_t, const fb::ExternalBuffer*> external_buffers_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, TensorId> known_;
  std::set<TensorId> malformed_;
};

}  // namespace irlens::tflite
