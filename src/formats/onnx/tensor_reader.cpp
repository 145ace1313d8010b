#include "formats/onnx/tensor_reader.h"

#include <optional>

#include "base/strings.h"
#include "base/unicode.h"
#include "formats/onnx/protobuf.h"
#include "formats/onnx/typed_fields.h"
#include "formats/onnx/types.h"
#include "irlens/error.h"
#include "model/tensor_values.h"

namespace irlens::onnx {
namespace {

// The longest encoding of a small tensor: a field takes at most 11 bytes for each byte of data, and
// the name and shape get 1024.
constexpr std::size_t kSmallEncodedBytes = 11 * kSmallTensorBytes + 1024;

std::string tensor_label(std::string_view name) {
  return name.empty() ? "an unnamed tensor" : concat("tensor ", in_quotes(shortened(name, 100)));
}

}  // namespace

struct TensorReader::Fields {
  std::string_view name;
  Type type{.kind = Type::Kind::tensor, .ranked = true};
  std::optional<std::string_view> raw;
  bool has_typed_data = false;
  bool is_external = false;
  bool is_segment = false;
  std::string_view location;
  std::string_view offset = "0";
  std::optional<std::string_view> length;
  std::vector<Attribute> metadata;
};

TensorReader::TensorReader(Builder& builder, const Input& input)
    : builder_(builder),
      input_(input),
      source_(builder.add(input.source)),
      external_(builder, input) {}

TensorReader::Fields TensorReader::read_fields(std::string_view data) {
  Fields fields;
  dims_.clear();
  for (Message message(data); message.next();) {
    switch (message.key()) {
      case varint(TensorProto::kDims):
      case bytes(TensorProto::kDims):
        message.get_integers([&](std::int64_t size) { dims_.push_back(Dim::of(size)); });
        break;
      case varint(TensorProto::kDataType):
        set_element(builder_, fields.type, message.get_int32());
        break;
      case bytes(TensorProto::kName):
        fields.name = message.get_text();
        break;
      case bytes(TensorProto::kRawData):
        fields.raw = message.get_text();
        break;
      case bytes(TensorProto::kDocString):
        fields.metadata.push_back({"doc", builder_.copy(message.get_text())});
        break;
      case bytes(TensorProto::kExternalData): {
        const auto [key, value] = string_entry(message.get_text());
        if (key == "location") fields.location = value;
        if (key == "offset") fields.offset = value;
        if (key == "length") fields.length = value;
        break;
      }
      case varint(TensorProto::kDataLocation):
        fields.is_external = message.get_int32() == kExternalLocation;
        break;
      case bytes(TensorProto::kMetadataProps):
        fields.metadata.push_back(read_entry(builder_, message.get_text()));
        break;
      default:
        fields.is_segment |= message.tag() == TensorProto::kSegment;
        fields.has_typed_data |=
            message.tag() >= TensorProto::kFloatData && message.tag() <= TensorProto::kUint64Data;
        message.skip();
    }
  }
  fields.type.dims = builder_.copy(dims_);
  return fields;
}

TensorData TensorReader::in_file(std::string_view stored) {
  input_.mapping.passed_over(stored.size());
  return {.source = source_,
          .offset = static_cast<std::uint64_t>(stored.data() - input_.bytes().data()),
          .size = stored.size()};
}

TensorData TensorReader::locate_external(const Fields& fields, Tensor& tensor) {
  tensor.location = builder_.copy(fields.location);
  const auto offset = parse_number<std::uint64_t>(trimmed(fields.offset));
  auto length = tensor.type.byte_size();
  if (fields.length) length = parse_number<std::uint64_t>(trimmed(*fields.length));
  if (!offset || (fields.length && !length)) {
    constexpr std::string_view kProblem = "its external offset or length is not a number";
    builder_.warn(concat(tensor_label(fields.name), ": ", kProblem));
    return TensorData::absent(kProblem);
  }
  tensor.stored_size = length.value_or(0);
  return external_.locate(tensor.location, *offset, length);
}

TensorData TensorReader::locate(const Fields& fields, std::string_view data, Tensor& tensor) {
  if (fields.is_segment) return TensorData::absent("it is one segment of a larger tensor");
  if (fields.is_external) return locate_external(fields, tensor);
  if (fields.raw && tensor.type.element != ElementType::string) {
    tensor.stored_size = fields.raw->size();
    if (fields.raw->size() > kSmallTensorBytes) return in_file(*fields.raw);
    return {.resident = builder_.copy(*fields.raw)};
  }
  if (!fields.has_typed_data) return {};

  // Strings are decoded at once: only that tells their size, and they are never the bulk of a
  // model.
  if (tensor.type.element == ElementType::string ||
      (data.size() <= kSmallEncodedBytes && tensor.type.byte_size() <= kSmallTensorBytes)) {
    try {
      const auto elements = builder_.copy(decode_typed_fields(data, tensor.type));
      tensor.stored_size = elements.size();
      return {.resident = elements};
    } catch (const Error& error) {
      builder_.warn(concat(tensor_label(fields.name), ": ", error.what()));
      return TensorData::absent(builder_.copy(error.what()));
    }
  }
  TensorData lazy = in_file(data);
  lazy.decode = decode_typed_fields;
  return lazy;
}

void TensorReader::check_size(std::string_view name, const Type& type, const TensorData& data) {
  if (!data.missing.empty() || data.decode != nullptr) return;
  const std::uint64_t size = data.source != nullptr ? data.size : data.resident.size();
  const std::string mismatch = size_mismatch(type, size);
  if (mismatch.empty()) return;
  if (size == 0) {
    without_data_.push_back(tensor_label(name));
  } else {
    builder_.warn(concat(tensor_label(name), ": ", mismatch));
  }
}

NamedTensor TensorReader::read(std::string_view data) {
  const Fields fields = read_fields(data);
  Tensor tensor{.type = fields.type};
  const TensorData located = locate(fields, data, tensor);
  if (tensor.type.byte_size()) tensor.stored_size = 0;
  check_size(fields.name, tensor.type, located);
  return {fields.name, builder_.add(tensor, located), builder_.copy(fields.metadata)};
}

NamedTensor TensorReader::read_sparse(std::string_view data) {
  NamedTensor values = read(text_field(data, SparseTensorProto::kValues));
  const NamedTensor indices = read(text_field(data, SparseTensorProto::kIndices));
  dims_.clear();
  for (Message message(data); message.next_field(SparseTensorProto::kDims);) {
    if (message.key() == varint(SparseTensorProto::kDims) ||
        message.key() == bytes(SparseTensorProto::kDims)) {
      message.get_integers([&](std::int64_t size) { dims_.push_back(Dim::of(size)); });
    } else {
      message.skip();
    }
  }
  Tensor tensor{.type = builder_.model()[values.id].type,
                .sparse_values = values.id,
                .sparse_indices = indices.id};
  tensor.type.kind = Type::Kind::sparse;
  tensor.type.dims = builder_.copy(dims_);
  values.id = builder_.add(tensor, TensorData::absent("it is sparse"));
  return values;
}

TensorId TensorReader::read_file(std::string_view name) {
  const TensorData data = external_.locate(name, 0, std::nullopt);
  Type type{Type::Kind::tensor, ElementType::uint8, data.missing.empty()};
  if (type.ranked) type.dims = builder_.copy_one(Dim::of(static_cast<std::int64_t>(data.size)));
  return builder_.add(Tensor{type}, data);
}

void TensorReader::report() {
  external_.report();
  if (!without_data_.empty()) {
    builder_.warn(concat("the file holds no data for ", join_some(without_data_, 3)));
  }
}

}  // namespace irlens::onnx
