#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/executorch/file_parts.h"
#include "formats/executorch/named_data.h"

namespace irlens::executorch {

/// A verified program, and the segments behind it.
class ProgramFile {
 public:
  /// Takes a .pte, or the .bpte around one. Throws Error if it cannot be read.
  ProgramFile(Builder& builder, const Input& input);

  const fb::Program& program() const { return *program_; }
  bool is_bundled() const { return whole_.bytes.size() != file_.bytes.size(); }
  NamedData& named_data() { return named_; }

  /// Whether the program or its data file holds initial values for the tensor.
  static bool is_stored(const fb::Tensor& stored);
  /// EValues with the same bytes, type and dim order get the same tensor.
  TensorId tensor(const fb::Tensor& stored, const Type& type);

  /// The delegate's bytes. They count towards the file part `name`, unless an earlier delegate has
  /// the same ones.
  FileRange payload(const fb::BackendDelegate& delegate, std::string_view name);

  /// Records a delegate call whose payload irlens cannot read, and which may use any named data.
  void add_opaque_call(NodeId call) { opaque_call_ = std::min(opaque_call_, call); }
  /// Attaches the named data that nothing else used to the first opaque call, and reports any that
  /// is missing.
  void finish();

  /// The size of each part of the file. Call it last.
  Map parts();

 private:
  void open_program();
  FileRange segment(std::int64_t index) const;
  FileRange from_offset(const fb::SubsegmentOffsets* offsets, std::uint32_t index) const;

  Builder& builder_;
  FileRange whole_;
  FileRange file_;
  FileRange flatbuffer_;
  std::uint64_t segment_base_ = 0;
  const fb::Program* program_ = nullptr;
  NamedData named_;
  FileParts parts_;
  NodeId opaque_call_ = NodeId::none;
  std::map<std::string, TensorId> tensors_;
};

}  // namespace irlens::executorch
