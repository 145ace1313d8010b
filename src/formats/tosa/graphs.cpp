#include <algorithm>
#include <cstring>
#include <map>

#include "base/name_table.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/graph_draft.h"
#include "formats/tosa/document.h"
#include "formats/tosa/locations.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"

namespace irlens::tosa {
namespace {

constexpr std::pair<std::string_view, std::string_view> kOperandNames[] = {
    {"CONV2D", "input weight bias input_zp weight_zp"},
    {"CONV3D", "input weight bias input_zp weight_zp"},
    {"DEPTHWISE_CONV2D", "input weight bias input_zp weight_zp"},
    {"TRANSPOSE_CONV2D", "input weight bias input_zp weight_zp"},
    {"FULLY_CONNECTED", "input weight bias"},
    {"AVG_POOL2D", "input input_zp output_zp"},
    {"MATMUL", "A B A_zp B_zp"},
    {"MUL", "input1 input2 shift"},
    {"NEGATE", "input input_zp output_zp"},
    {"PAD", "input padding pad_const"},
    {"RESCALE", "input multiplier shift input_zp output_zp"},
    {"RESHAPE", "input shape"},
    {"RESIZE", "input scale offset border"},
    {"SLICE", "input start size"},
    {"TABLE", "input table"},
    {"TILE", "input multiples"},
};

bool names_a_block(const Attribute& attribute) {
  return (attribute.name.ends_with("_graph") || attribute.name.ends_with("_branch")) &&
         attribute.value.as<std::string_view>() != nullptr;
}

// A bound or a padding value is stored as the bytes of one element.
AttributeValue element_in(std::string_view bytes, ElementType element) {
  const ElementTraits& type = traits(element);
  if (bytes.empty()) return {};
  if (type.bits == 0 || type.bits > 64 || bytes.size() * 8 < type.bits) return bytes;
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), (type.bits + 7) / 8);
  const unsigned spare = 64 - type.bits;
  if (type.encoding == Encoding::floating)
    return static_cast<float>(decode_float(element, bits << spare >> spare));
  return type.encoding == Encoding::signed_integer
             ? static_cast<std::int64_t>(bits << spare) >> spare
             : static_cast<std::int64_t>(bits);
}

class BlockReader {
 public:
  BlockReader(Builder& builder, const Document& document);
  std::vector<GraphId> add_all(Graph::Role role);

 private:
  struct Named {
    const Declared* declared = nullptr;
    ValueId value = ValueId::none;
    unsigned writes = 0;
  };
  struct BlockScope {
    const Block& block;
    GraphDraft draft;
    BlockScope* outer;  // A body may read the names around it.
    unsigned depth;
    NameTable<Named> names;
  };

  std::optional<std::size_t> find_block(const Block& from, std::string_view name) const;
  ValueId define(BlockScope& scope, std::string_view name, Value::Kind kind);
  TensorId tensor_of(const Declared& declared);
  ValueId use(BlockScope& scope, std::string_view name);
  std::vector<Attribute> attributes_of(const Operator& op, ElementType element);
  void add_bodies(BlockScope& scope, const Operator& op, NodeId node);
  void add_operator(BlockScope& scope, const Operator& op, std::vector<ValueId> results);
  GraphId add_block(std::size_t index, Graph::Role role, NodeId parent, BlockScope* outer);

  Builder& builder_;
  const std::vector<Block>& blocks_;
  Locations locations_;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> by_region_and_name_;
  std::map<std::string_view, std::size_t> by_name_;
  std::vector<bool> is_added_;
};

// An operator names a block of its own region or of another, or a region of one block.
BlockReader::BlockReader(Builder& builder, const Document& document)
    : builder_(builder), blocks_(document.blocks), locations_(builder), is_added_(blocks_.size()) {
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    by_region_and_name_.try_emplace({blocks_[i].region, blocks_[i].name}, i);
    by_name_.try_emplace(blocks_[i].name, i);
  }
  for (std::size_t i = 0; i < blocks_.size(); ++i) by_name_.try_emplace(blocks_[i].region, i);
}

std::optional<std::size_t> BlockReader::find_block(const Block& from, std::string_view name) const {
  if (const auto local = by_region_and_name_.find({from.region, name});
      local != by_region_and_name_.end())
    return local->second;
  const auto global = by_name_.find(name);
  return global == by_name_.end() ? std::nullopt : std::optional(global->second);
}

TensorId BlockReader::tensor_of(const Declared& declared) {
  return builder_.add(Tensor{.type = declared.type}, declared.data);
}

ValueId BlockReader::define(BlockScope& scope, std::string_view name, Value::Kind kind) {
  Named& named = scope.names[name];
  const Type type = named.declared != nullptr ? named.declared->type : Type{};
  const std::string label =
      named.value == ValueId::none ? std::string(name) : concat(name, '_', ++named.writes);
  if (kind == Value::Kind::weight) {
    named.value = scope.draft.add_weight(label, type, tensor_of(*named.declared));
  } else {
    named.value = kind == Value::Kind::input ? scope.draft.add_input(label, type)
                                             : scope.draft.add_value(label, type, kind);
  }
  if (named.declared != nullptr) builder_[named.value].metadata = named.declared->metadata;
  return named.value;
}

ValueId BlockReader::use(BlockScope& scope, std::string_view name) {
  Named& named = scope.names[name];
  if (named.value != ValueId::none) return named.value;
  if (named.declared != nullptr && named.declared->has_data)
    return define(scope, name, Value::Kind::weight);
  for (BlockScope* outer = scope.outer; outer != nullptr; outer = outer->outer) {
    if (outer->names.find(name) != nullptr) return use(*outer, name);
  }
  if (named.declared == nullptr || !named.declared->is_variable)
    return define(scope, name, Value::Kind::undefined);
  return named.value = scope.draft.add_implied("state", {}, name, named.declared->type);
}

std::vector<Attribute> BlockReader::attributes_of(const Operator& op, ElementType element) {
  std::vector<Attribute> attributes = op.attributes;
  for (auto& [name, value] : attributes) {
    const auto* bytes = value.as<std::string_view>();
    if (bytes == nullptr) continue;
    if (name.ends_with("_fp")) {
      value = element_in(*bytes, ElementType::float32);
    } else if (name.ends_with("_val") || name == "pad_const") {
      value = element_in(*bytes, element);
    }
  }
  return attributes;
}

void BlockReader::add_bodies(BlockScope& scope, const Operator& op, NodeId node) {
  for (const Attribute& attribute : op.attributes) {
    if (!names_a_block(attribute)) continue;
    const std::string_view name = *attribute.value.as<std::string_view>();
    const auto index = find_block(scope.block, name);
    if (!index) {
      builder_.warn_incomplete(concat("the file has no block ", in_quotes(name)), node);
    } else if (is_added_[*index] || scope.depth + 1 >= kMaxNesting) {
      builder_.note(concat("the block ", in_quotes(name), " is shown elsewhere"), node);
    } else {
      const auto role = op.op == "COND_IF" ? Graph::Role::branch : Graph::Role::body;
      builder_.attach(attribute.name, add_block(*index, role, node, &scope));
    }
  }
}

void BlockReader::add_operator(BlockScope& scope, const Operator& op,
                               std::vector<ValueId> results) {
  const auto* roles =
      std::ranges::find(kOperandNames, op.op, [](const auto& entry) { return entry.first; });
  std::string_view rest = roles == std::end(kOperandNames) ? "" : roles->second;
  std::vector<Operand> operands;
  operands.reserve(op.inputs.size());
  for (const std::string_view name : op.inputs)
    operands.push_back({use(scope, name), take_until(rest, " ")});
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i] != ValueId::none) continue;
    results[i] = define(scope, op.outputs[i], Value::Kind::result);
    if (const Declared* declared = scope.names[op.outputs[i]].declared;
        declared && declared->is_variable)
      builder_.extend(builder_[results[i]].metadata, keys::kRole, std::string_view("variable"));
  }
  Node node{.op = op.op};
  const Declared* first = op.outputs.empty() ? nullptr : scope.names[op.outputs[0]].declared;
  if (first != nullptr && results.size() == 1 && (op.op == "CONST" || op.op == "CONST_SHAPE")) {
    node.kind = Node::Kind::constant;
    builder_[results[0]].tensor = tensor_of(*first);
  }
  std::vector<Attribute> attributes =
      attributes_of(op, first == nullptr ? ElementType::unknown : first->type.element);
  if (node.kind == Node::Kind::constant)
    attributes.push_back({"values", builder_[results[0]].tensor});
  if (const auto location = locations_.attach(node, op.location); !location.empty())
    attributes.push_back({"location", Verbatim{location}});
  node.attributes = builder_.copy(attributes);
  const NodeId id = scope.draft.add_node(node, operands, results);
  if (op.has_unread_attributes)
    builder_.note("it has attributes that are newer than irlens, which may show only part", id);
  add_bodies(scope, op, id);
}

// Operators come in any order, except that each write of a variable is a new value.
GraphId BlockReader::add_block(std::size_t index, Graph::Role role, NodeId parent,
                               BlockScope* outer) {
  const Block& block = blocks_[index];
  is_added_[index] = true;
  const bool is_named_by_region =
      block.name.empty() || (block.name == "main" && !block.region.empty());
  BlockScope scope{block,
                   {builder_, is_named_by_region ? block.region : block.name, role, parent},
                   outer,
                   outer == nullptr ? 1 : outer->depth + 1};
  for (const Declared& declared : block.values) scope.names[declared.name].declared = &declared;
  for (const std::string_view name : block.inputs) define(scope, name, Value::Kind::input);
  std::vector<std::vector<ValueId>> results;
  for (const Operator& op : block.operators) {
    results.emplace_back();
    for (const std::string_view name : op.outputs) {
      const Named& named = scope.names[name];
      const bool is_variable = named.declared != nullptr && named.declared->is_variable;
      const bool is_new = !is_variable && named.value == ValueId::none;
      if (!is_variable && !is_new) builder_.warn(concat(in_quotes(name), " is defined twice"));
      results.back().push_back(is_new ? define(scope, name, Value::Kind::result) : ValueId::none);
    }
  }
  for (std::size_t i = 0; i < results.size(); ++i)
    add_operator(scope, block.operators[i], std::move(results[i]));
  for (const std::string_view name : block.outputs) scope.draft.add_output(use(scope, name));
  if (block.outputs.empty() && parent == NodeId::none) {
    builder_.warn(concat("the block ", in_quotes(block.name),
                         " has no outputs, as when a lowering fails part way"));
  }
  return scope.draft.finish();
}

std::vector<GraphId> BlockReader::add_all(Graph::Role role) {
  std::vector<bool> is_body(blocks_.size());
  for (const Block& block : blocks_) {
    for (const Operator& op : block.operators) {
      for (const Attribute& attribute : op.attributes) {
        const auto index = names_a_block(attribute)
                               ? find_block(block, *attribute.value.as<std::string_view>())
                               : std::nullopt;
        if (index) is_body[*index] = true;
      }
    }
  }
  std::vector<GraphId> graphs;
  // Bodies are left over only where they call one another in a circle.
  for (const bool takes_bodies : {false, true}) {
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      if (!is_added_[i] && is_body[i] == takes_bodies)
        graphs.push_back(add_block(i, role, NodeId::none, nullptr));
    }
  }
  return graphs;
}

}  // namespace

std::vector<GraphId> add_graphs(Builder& builder, const Document& document, Graph::Role role) {
  return BlockReader(builder, document).add_all(role);
}

}  // namespace irlens::tosa
