#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "formats/executorch/named_data.h"

namespace irlens::executorch {

struct PayloadSource {
  Builder& builder;
  NamedData& named_data;
  FileRange range;
};

/// What irlens could read from a delegate's bytes. For most backends it is empty.
struct Payload {
  std::vector<GraphId> graphs;  ///< Still without their parent.
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  std::vector<Attribute> attributes;
  bool is_fully_read = false;  ///< The graphs hold all that the bytes say.
};

/// Throws Error if irlens knows the backend but cannot read the bytes.
Payload read_payload(std::string_view backend, const PayloadSource& source);

Payload read_xnnpack(const PayloadSource& source);
Payload read_vulkan(const PayloadSource& source);
Payload read_ethos_u(const PayloadSource& source);

/// XNNPACK and Vulkan put the same header before a flatbuffer and its constants.
struct PayloadHeader {
  PayloadHeader(const FileRange& range, std::string_view magic);

  /// A constant of the payload: from the named data if it has a key, and else from `constants`.
  TensorId constant(const PayloadSource& source, std::string_view key, std::uint64_t offset,
                    std::uint64_t size, const Type& type) const;

  FileRange flatbuffer;
  FileRange constants;
};

Payload payload_with(Builder& builder, std::vector<GraphId> graphs);

}  // namespace irlens::executorch
