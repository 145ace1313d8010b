#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/support/external_files.h"
#include "formats/support/input.h"
#include "model/builder.h"

namespace irlens::onnx {

struct NamedTensor {
  std::string_view name;  ///< Points into the file.
  TensorId id = TensorId::none;
  Attributes metadata;
};

/// Reads TensorProtos. It copies the bytes of small tensors, and only notes where the others are.
class TensorReader {
 public:
  TensorReader(Builder& builder, const Input& input);

  NamedTensor read(std::string_view data);
  NamedTensor read_sparse(std::string_view data);
  /// All of a file beside the model, as bytes. The name must be a copy.
  TensorId read_file(std::string_view name);
  /// Adds one diagnostic for each fault that many tensors share.
  void report();

 private:
  struct Fields;

  Fields read_fields(std::string_view data);
  TensorData locate(const Fields& fields, std::string_view data, Tensor& tensor);
  TensorData locate_external(const Fields& fields, Tensor& tensor);
  TensorData in_file(std::string_view stored);
  void check_size(std::string_view name, const Type& type, const TensorData& data);

  Builder& builder_;
  const Input& input_;
  const Source* source_;
  ExternalFiles external_;
  std::vector<Dim> dims_;
  std::vector<std::string> without_data_;
};

}  // namespace irlens::onnx
