#include "formats/onnx/node_reader.h"

#include "formats/onnx/operand_names.h"
#include "formats/onnx/protobuf.h"
#include "formats/onnx/types.h"

namespace irlens::onnx {
namespace {

// Cast's `to=1` means more to a reader as `to=float32`.
void spell_element_type(Attribute& attribute) {
  const auto* code = attribute.value.as<std::int64_t>();
  if (code == nullptr || (attribute.name != "to" && attribute.name != "dtype")) return;
  const ElementType element = element_type(*code);
  if (element != ElementType::unknown) attribute.value = Verbatim{to_string(element)};
}

}  // namespace

void NodeReader::prefetch(std::string_view data, Names which) const {
  try {
    const auto field = static_cast<std::uint32_t>(which);
    for (Message message(data); message.next_key(bytes(field));)
      names_.prefetch(message.get_text());
  } catch (const Corrupt&) {
    return;  // `read` meets the same fault, and reports it.
  }
}

std::span<const ValueId> NodeReader::declare_outputs(std::string_view data) {
  outputs_.clear();
  try {
    for (Message message(data); message.next_key(bytes(NodeProto::kOutput));) {
      const std::string_view name = message.get_text();
      outputs_.push_back(name.empty() ? ValueId::none : names_.declare(name));
    }
  } catch (const Corrupt&) {
    return builder_.copy(outputs_);  // `read` meets the same fault, and reports it.
  }
  return builder_.copy(outputs_);
}

void NodeReader::classify(Node& node) {
  if (node.domain == "com.microsoft" && node.op == "EPContext") {
    node.kind = Node::Kind::delegate_call;
    const auto* backend = find<std::string_view>(node.attributes, "source");
    const auto* partition = find<std::string_view>(node.attributes, "partition_name");
    node.placement = builder_
                         .copy_one(Placement{backend != nullptr ? *backend : "unknown",
                                             partition != nullptr ? *partition : ""})
                         .data();
    const auto* embedded = find<std::int64_t>(node.attributes, "embed_mode");
    const auto* file = find<std::string_view>(node.attributes, "ep_cache_context");
    if (embedded != nullptr && *embedded == 0 && file != nullptr && !file->empty())
      builder_.extend(node.attributes, "payload", context_.tensors.read_file(*file));
  }
  if (!node.domain.empty() || node.outputs.size() != 1 || node.outputs[0] == ValueId::none) return;
  if (node.op == "Identity" && node.inputs.size() == 1) node.kind = Node::Kind::alias;
  if (node.op == "Constant" && node.inputs.empty() && node.attributes.size() == 1) {
    const TensorId tensor = constant_tensor(builder_, node.attributes[0]);
    if (tensor == TensorId::none) return;
    node.kind = Node::Kind::constant;
    builder_[node.outputs[0]].tensor = tensor;
  }
}

void NodeReader::read(NodeId id, std::string_view data, const ChildReader& read_child) {
  Node node = builder_[id];
  std::string_view overload;
  std::string_view doc;
  inputs_.clear();
  attributes_.clear();
  encoded_attributes_.clear();
  encoded_metadata_.clear();
  bool corrupt = false;
  try {
    for (Message message(data); message.next();) {
      switch (message.key()) {
        case bytes(NodeProto::kInput): {
          const std::string_view name = message.get_text();
          inputs_.push_back({name.empty() ? ValueId::none : names_.resolve(name), {}});
          break;
        }
        case bytes(NodeProto::kName):
          node.name = builder_.copy(message.get_text());
          break;
        case bytes(NodeProto::kOpType):
          node.op = builder_.copy(message.get_text());
          break;
        case bytes(NodeProto::kAttribute):
          encoded_attributes_.push_back(message.get_text());
          break;
        case bytes(NodeProto::kDocString):
          doc = message.get_text();
          break;
        case bytes(NodeProto::kDomain):
          node.domain = builder_.copy(normal_domain(message.get_text()));
          break;
        case bytes(NodeProto::kOverload):
          overload = message.get_text();
          break;
        case bytes(NodeProto::kMetadataProps):
          encoded_metadata_.push_back(message.get_text());
          break;
        default:
          message.skip();
      }
    }
    context_.provenance.attach(node, encoded_metadata_, doc);
  } catch (const Corrupt&) {
    corrupt = true;
  }

  std::vector<Subgraph> subgraphs;
  const auto read_subgraph = [&](std::string_view name, std::string_view graph) {
    const AttributeValue child =
        read_child(id, node.op == "If" ? Graph::Role::branch : Graph::Role::body, graph);
    if (const auto* added = child.as<GraphId>()) subgraphs.push_back({builder_.copy(name), *added});
    return child;
  };
  for (const std::string_view encoded : encoded_attributes_) {
    try {
      attributes_.push_back(read_attribute(context_, encoded, id, std::ref(read_subgraph)));
    } catch (const Corrupt&) {
      corrupt = true;
    }
  }
  if (corrupt) builder_.warn_incomplete("part of it is corrupt and is left out", id);

  if (node.domain.empty()) {
    name_operands(node.op, context_.opset, inputs_);
    for (Attribute& attribute : attributes_) spell_element_type(attribute);
  }
  node.inputs = builder_.copy(inputs_);
  node.attributes = builder_.copy(attributes_);
  if (const auto callee = context_.functions.find({node.domain, node.op, overload});
      callee != context_.functions.end()) {
    subgraphs.push_back({"function", callee->second});
  } else {
    classify(node);
  }
  node.subgraphs = builder_.copy(subgraphs);
  builder_[id] = node;
  for (const ValueId output : node.outputs) {
    if (output != ValueId::none) names_.mark_reached(output);
  }
}

}  // namespace irlens::onnx
