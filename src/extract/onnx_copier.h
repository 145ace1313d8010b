#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "extract/spliced.h"
#include "irlens/type.h"
#include "os/source.h"

namespace irlens {

/// The messages that can hold a tensor.
enum class Proto : std::uint8_t { model, graph, function, node, attribute, sparse, tensor };

/// One field of a message. Its content is there only if it is length-delimited.
struct ProtoField {
  std::uint32_t number = 0;
  std::optional<std::string_view> content;
  std::string_view whole;
};

void put_integer(std::string& out, std::uint32_t number, std::int64_t value);
void put_field(std::string& out, std::uint32_t number, std::string_view content);
void put_field(Spliced& out, std::uint32_t number, const Spliced& content);

/// Copies messages out of an ONNX file without reading the long runs of bytes in them.
/// Throws onnx::Corrupt where the file is not protobuf.
class OnnxCopier {
 public:
  /// What to write in place of a TensorProto, or nothing to leave it as it is.
  using TensorEdit = std::function<std::optional<Spliced>(OnnxCopier&, std::string_view tensor)>;

  /// Without an edit, tensors are not looked for.
  OnnxCopier(const Source& file, TensorEdit edit)
      : file_(file), mapping_(file), edit_(std::move(edit)) {}

  /// The ModelProto. All the views below point into it.
  std::string_view model() const { return mapping_.bytes(); }

  void for_each_field(std::string_view message,
                      const std::function<void(const ProtoField&)>& visit);
  /// Call it after looking into a field again, to keep the resident part of the file small.
  void passed_over(const ProtoField& field) { mapping_.passed_over(field.whole.size()); }
  /// Copies a field of such a message, and edits each tensor in it.
  void copy(Spliced& out, Proto parent, const ProtoField& field, unsigned depth = 0);

 private:
  const Source& file_;
  Mapping mapping_;
  TensorEdit edit_;
};

/// What a TensorProto says about its type and about where its elements are.
struct TensorHeader {
  explicit TensorHeader(std::string_view tensor);

  ElementType element = ElementType::unknown;
  std::size_t rank = 0;
  bool is_external = false;
  std::string_view location;
  std::optional<std::uint64_t> offset = 0;  ///< Empty if it or the length is no number.
  std::optional<std::uint64_t> length;      ///< As stated, or else as the type needs.
};

}  // namespace irlens
