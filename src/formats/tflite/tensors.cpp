#include "formats/tflite/tensors.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/flatbuffer.h"
#include "formats/support/graph_draft.h"
#include "formats/tflite/sparsity.h"
#include "model/tensor_values.h"

namespace irlens::tflite {
namespace {

using enum ElementType;

// Indexed by fb::TensorType.
constexpr ElementType kElements[] = {
    float32,   float16, int32,    uint8,      int64,  string,       boolean,   int16,
    complex64, int8,    float64,  complex128, uint64, unknown,      unknown,   uint32,
    uint16,    int4,    bfloat16, int2,       uint4,  float8e4m3fn, float8e5m2};

// A string tensor is a count, then the offset of each string and of the end, then the text.
std::string decode_strings(std::string_view stored, const Type& /*type*/) {
  const std::size_t count = number_at<std::uint32_t>(stored, 0);
  if (count > stored.size() / 4) fail("its strings are cut off");
  std::string bytes;
  for (std::size_t i = 1; i <= count; ++i) {
    const auto start = number_at<std::uint32_t>(stored, 4 * i);
    const auto end = number_at<std::uint32_t>(stored, (4 * i) + 4);
    if (start > end || end > stored.size()) fail("its strings are cut off");
    append_low_bytes(bytes, end - start, 4);
    bytes += stored.substr(start, end - start);
  }
  return bytes;
}

}  // namespace

Tensors::Tensors(Builder& builder, const Input& input, const fb::Model& root)
    : builder_(builder),
      root_(root),
      file_(FileRange::of(builder, input)),
      external_(builder, input) {
  for (const fb::ExternalBuffer* entry : items(root.external_buffers()))
    external_buffers_[entry->id()] = entry;
}

Type Tensors::type_of(const fb::Tensor& fb_tensor) {
  const std::string_view spelling = fb::EnumNameTensorType(fb_tensor.type());
  if (fb_tensor.type() == fb::TensorType::RESOURCE || fb_tensor.type() == fb::TensorType::VARIANT)
    return {.kind = Type::Kind::opaque, .spelling = spelling};
  // The runtime allocates by `shape`. `shape_signature` only tells which sizes may change.
  const auto& signature = items(fb_tensor.shape_signature());
  const auto& sizes = items(fb_tensor.shape()).size() == 0 ? signature : items(fb_tensor.shape());
  std::vector<Dim> dims;
  dims.reserve(sizes.size());
  for (std::uint32_t i = 0; i < sizes.size(); ++i)
    dims.push_back(sizes[i] < 0 || (i < signature.size() && signature[i] < 0) ? Dim{}
                                                                              : Dim::of(sizes[i]));
  if (spelling.empty())
    return {Type::Kind::tensor, unknown, true,
            builder_.copy(concat("type ", static_cast<int>(fb_tensor.type()))),
            builder_.copy(dims)};
  return {Type::Kind::tensor, kElements[row(fb_tensor.type())], true, spelling,
          builder_.copy(dims)};
}

FileRange Tensors::range_of(const flatbuffers::Vector<std::uint8_t>* inside, std::uint64_t offset,
                            std::uint64_t size) const {
  // Writers use 1 as a placeholder until they know the offset.
  if (offset <= 1) return file_.around(bytes_of(inside));
  const auto range = file_.part(offset, size);
  if (!range) fail("the file is cut off after {}", counted(file_.bytes.size(), "byte"));
  return *range;
}

FileRange Tensors::buffer(std::uint32_t index) const {
  const fb::Buffer* buffer = item(root_.buffers(), index);
  if (buffer == nullptr && index != 0) fail("the file has no buffer {}", index);
  return buffer == nullptr ? FileRange()
                           : range_of(buffer->data(), buffer->offset(), buffer->size());
}

TensorId Tensors::external(const fb::Tensor& fb_tensor, const Type& type) {
  const auto entry = external_buffers_.find(fb_tensor.external_buffer());
  const fb::ExternalBufferGroup* file =
      entry == external_buffers_.end()
          ? nullptr
          : item(root_.external_buffer_groups(), entry->second->group());
  if (file == nullptr) fail("the file has no external buffer {}", fb_tensor.external_buffer());
  const std::string_view location = builder_.copy(bytes_of(file->name()));
  const std::string_view packing = bytes_of(entry->second->packing());
  const TensorData data =
      packing.empty() || packing == "unpacked"
          ? external_.locate(location, entry->second->offset(), entry->second->length())
          : TensorData::absent(builder_.copy(concat("it is packed as ", in_quotes(packing))));
  return builder_.add(Tensor{.type = type, .location = location}, data);
}

TensorId Tensors::sparse(const fb::Tensor& fb_tensor, const Type& type, const FileRange& values) {
  const std::vector<std::uint64_t> positions = sparse_indices(builder_, fb_tensor);
  const std::array sizes{positions.size()};
  const Type listed = tensor_type(builder_, type.element, type.spelling, sizes);
  if (const std::string mismatch = size_mismatch(listed, values.bytes.size()); !mismatch.empty())
    fail("{}", mismatch);
  const std::uint64_t count = type.element_count().value_or(0);
  if (std::ranges::any_of(positions, [&](std::uint64_t position) { return position >= count; }))
    fail("its sparse layout does not fit its shape");
  const std::string_view bytes(reinterpret_cast<const char*>(positions.data()),
                               positions.size() * sizeof positions[0]);
  Tensor tensor{.type = type,
                .sparse_values = builder_.add(Tensor{listed}, values.as_tensor_data(builder_)),
                .sparse_indices = builder_.add(Tensor{tensor_type(builder_, int64, {}, sizes)},
                                               {.resident = builder_.copy(bytes)})};
  tensor.type.kind = Type::Kind::sparse;
  return builder_.add(tensor, TensorData::absent("it is sparse"));
}

TensorId Tensors::stored(const fb::Tensor& fb_tensor, const Type& type) {
  TensorId& id =
      known_.try_emplace({fb_tensor.buffer(), fb_tensor.external_buffer()}, TensorId::none)
          .first->second;
  if (id != TensorId::none && fb_tensor.sparsity() == nullptr &&
      builder_.model()[id].type.kind == type.kind &&
      same_shape_and_element(builder_.model()[id].type, type))
    return id;
  TensorId added = TensorId::none;
  FileRange range;
  const auto fault = builder_.try_or_roll_back([&] {
    range = buffer(fb_tensor.buffer());
    if (fb_tensor.external_buffer() != 0) {
      added = external(fb_tensor, type);
    } else if (fb_tensor.sparsity() != nullptr && !range.bytes.empty()) {
      added = sparse(fb_tensor, type, range);
    } else if (!range.bytes.empty()) {
      TensorData data = range.as_tensor_data(builder_);
      if (type.element == string && data.source == nullptr)
        data.resident = builder_.copy(decode_strings(range.bytes, type));
      if (type.element == string && data.source != nullptr) data.decode = decode_strings;
      added = builder_.add(
          Tensor{.type = type, .stored_size = type.byte_size() ? 0 : range.bytes.size()}, data);
    }
  });
  if (fault) {
    builder_.warn(concat("the values of ", in_quotes(shortened(bytes_of(fb_tensor.name()), 100)),
                         " are not available: ", *fault));
    added = builder_.add(Tensor{.type = type}, TensorData::absent(builder_.copy(*fault)));
    if (!range.bytes.empty()) malformed_.insert(added);
  }
  return id = added;
}

}  // namespace irlens::tflite
