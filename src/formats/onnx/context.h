#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>

#include "formats/onnx/provenance.h"
#include "formats/onnx/tensor_reader.h"
#include "formats/onnx/types.h"
#include "model/builder.h"

namespace irlens::onnx {

/// Domain, name and overload.
using FunctionKey = std::tuple<std::string_view, std::string_view, std::string_view>;

/// The standard operators' domain has two spellings; irlens uses the empty one.
inline std::string_view normal_domain(std::string_view domain) {
  return domain == "ai.onnx" ? std::string_view() : domain;
}

/// What all graphs of one file share while they are read.
struct Context {
  explicit Context(const Input& input)
      : mapping(input.mapping), tensors(builder, input), provenance(builder) {}

  /// Reads each distinct TypeProto once, as they repeat a lot.
  Type type_of(std::string_view encoded) {
    const auto known = types.find(encoded);
    return known != types.end() ? known->second : types[encoded] = read_type(builder, encoded);
  }

  Mapping& mapping;
  Builder builder;
  TensorReader tensors;
  Provenance provenance;
  std::map<FunctionKey, GraphId> functions;
  std::unordered_map<std::string_view, Type> types;
  std::int64_t opset = 0;
};

}  // namespace irlens::onnx
