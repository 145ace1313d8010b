#include "formats/executorch/payload.h"

#include "formats/tosa/reader.h"

namespace irlens::executorch {

Payload read_payload(std::string_view backend, const PayloadSource& source) {
  if (backend == "XnnpackBackend") return read_xnnpack(source);
  if (backend == "VulkanBackend") return read_vulkan(source);
  // Early Arm backends shared one name, so the bytes decide.
  if (source.range.bytes.starts_with("vela_bin_stream")) return read_ethos_u(source);
  if (tosa::recognises(source.range.bytes)) {
    return payload_with(source.builder, tosa::read_payload(source.builder, source.range));
  }
  return {};
}

PayloadHeader::PayloadHeader(const FileRange& range, std::string_view magic)
    : flatbuffer(range), constants(range.around({})) {
  // Byte offsets of the header's fields.
  constexpr std::size_t kFlatbufferOffsetAt = 10;
  constexpr std::size_t kFlatbufferSizeAt = 14;
  constexpr std::size_t kConstantsOffsetAt = 18;
  constexpr std::size_t kConstantsSizeAt = 22;
  const std::string_view bytes = range.bytes;
  if (!has_magic(bytes, kFileIdentifierAt, magic)) return;
  flatbuffer = range
                   .part(number_at<std::uint32_t>(bytes, kFlatbufferOffsetAt),
                         number_at<std::uint32_t>(bytes, kFlatbufferSizeAt))
                   .value_or(constants);
  constants = range
                  .part(number_at<std::uint32_t>(bytes, kConstantsOffsetAt),
                        number_at<std::uint64_t>(bytes, kConstantsSizeAt))
                  .value_or(constants);
}

TensorId PayloadHeader::constant(const PayloadSource& source, std::string_view key,
                                 std::uint64_t offset, std::uint64_t size, const Type& type) const {
  if (!key.empty()) return source.named_data.tensor(key, type);
  const FileRange range = constants.part(offset, size).value_or(constants.around({}));
  return source.builder.add(Tensor{.type = type}, range.as_tensor_data(source.builder));
}

Payload payload_with(Builder& builder, std::vector<GraphId> graphs) {
  if (graphs.empty()) return {};
  const Graph& first = builder[graphs.front()];
  return {std::move(graphs), first.inputs.size(), first.outputs.size(), {}, true};
}

}  // namespace irlens::executorch
