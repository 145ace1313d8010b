#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "formats/onnx/attribute_reader.h"
#include "formats/onnx/context.h"
#include "formats/onnx/fields.h"
#include "formats/onnx/value_names.h"

namespace irlens::onnx {

/// Adds and reads a GraphProto that belongs to a node. Gives its id, or nothing.
using ChildReader = std::function<AttributeValue(NodeId, Graph::Role, std::string_view data)>;

/// Reads the NodeProtos of one graph: first all their results, then each node in turn.
class NodeReader {
 public:
  NodeReader(Context& context, ValueNames& names)
      : context_(context), builder_(context.builder), names_(names) {}

  /// Which of a NodeProto's lists of names to prefetch.
  enum class Names : std::uint8_t { inputs = NodeProto::kInput, outputs = NodeProto::kOutput };
  /// Prepares the lookups of a node that comes soon.
  void prefetch(std::string_view data, Names which) const;

  std::span<const ValueId> declare_outputs(std::string_view data);

  /// Completes an added node that already has its outputs.
  void read(NodeId id, std::string_view data, const ChildReader& read_child);

 private:
  void classify(Node& node);

  Context& context_;
  Builder& builder_;
  ValueNames& names_;
  std::vector<Operand> inputs_;
  std::vector<ValueId> outputs_;
  std::vector<Attribute> attributes_;
  std::vector<std::string_view> encoded_attributes_;
  std::vector<std::string_view> encoded_metadata_;
};

}  // namespace irlens::onnx
