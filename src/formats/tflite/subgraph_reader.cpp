#include "formats/tflite/subgraph_reader.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/support/flatbuffer.h"
#include "formats/support/module_scopes.h"
#include "formats/support/opaque_bytes.h"
#include "formats/tflite/operators.h"
#include "model/metadata_keys.h"

namespace irlens::tflite {
namespace {

// The tensor index of an optional operand that is left out.
constexpr std::int32_t kOptionalTensor = -1;

// The custom operators that accelerators' compilers put in place of the parts that they took.
constexpr std::string_view kEthosU = "ethos-u";
constexpr std::string_view kNeutron = "NeutronGraph";
constexpr std::string_view kEdgeTpu = "edgetpu-custom-op";
constexpr std::string_view kDispatch = "DISPATCH_OP";

constexpr std::string_view kEthosUOperands[] = {"command_stream", "flash", "scratch",
                                                "scratch_fast"};

// The name of an operand or result that is a part of the delegate, and no tensor of the model.
std::string_view delegate_part(std::string_view op, std::string_view tensor,
                               std::optional<std::size_t> operand) {
  if (op == kEthosU && operand && *operand < std::size(kEthosUOperands))
    return kEthosUOperands[*operand];
  constexpr std::pair<std::string_view, std::string_view> kNeutronParts[] = {
      {"NeutronMicrocode", "microcode"}, {"NeutronWeights", "weights"},
      {"NeutronKernels", "kernels"},     {"NeutronScratch", "scratch"},
      {"NeutronProfile", "profile"},     {"NeutronDebug", "debug"}};
  for (const auto& [marker, name] : kNeutronParts) {
    if (op == kNeutron && tensor.find(marker) != std::string_view::npos) return name;
  }
  return {};
}

using Ports = flatbuffers::Vector<flatbuffers::Offset<fb::TensorMap>>;

class SubgraphReader {
 public:
  SubgraphReader(ModelFile& file, std::size_t position, GraphDraft& draft)
      : file_(file),
        builder_(file.builder),
        subgraph_index_(position),
        subgraph_(*item(file.root.subgraphs(), static_cast<std::int64_t>(position))),
        draft_(draft),
        scopes_(builder_),
        states_(items(subgraph_.tensors()).size()) {}
  void read();

 private:
  struct State {
    ValueId value = ValueId::none;
    bool is_read_before_write = false;  // An operator has read it, and a later one writes it.
    bool has_writer = false;
  };
  struct NodeParts {
    Options options;
    std::vector<Operand> operands;
    std::vector<ValueId> results;
    FileRange payload;
    bool is_payload_an_operand = false;
  };

  const fb::Tensor& tensor_at(std::int32_t index) const;
  Map quantization_of(const fb::QuantizationParameters& quantization);
  List intermediates_of(const fb::Operator& fb_operator);
  ValueId bind_tensor(std::int32_t index, ValueId id);
  ValueId use(std::int32_t index);
  ValueId write(std::int32_t index);
  bool record_scratch(NodeParts& parts, std::string_view name, std::int32_t index);
  void connect(NodeParts& parts, const fb::Operator& fb_operator, std::string_view op);
  void make_delegate(Node& node, NodeParts& parts);
  void read_operator(const fb::Operator& fb_operator);
  void read_input(std::int32_t index);
  List port_order(const Ports* named, const flatbuffers::Vector<std::int32_t>* ports);
  void name_ports();

  ModelFile& file_;
  Builder& builder_;
  std::size_t subgraph_index_;
  const fb::SubGraph& subgraph_;
  GraphDraft& draft_;
  NameScopes scopes_;
  std::vector<State> states_;
  std::vector<std::pair<ValueId, const fb::QuantizationParameters*>> quantized_;
};

const fb::Tensor& SubgraphReader::tensor_at(std::int32_t index) const {
  const fb::Tensor* found = item(subgraph_.tensors(), index);
  if (found == nullptr)
    fail("subgraph {} uses tensor {}, but has only {}", subgraph_index_, index, states_.size());
  return *found;
}

Map SubgraphReader::quantization_of(const fb::QuantizationParameters& quantization) {
  std::vector<Attribute> fields;
  const auto add_numbers = [&]<class T>(std::string_view name,
                                        const flatbuffers::Vector<T>* numbers) {
    const List list = list_of(builder_, items(numbers), [](T number) { return number; });
    if (!list.items.empty())
      fields.push_back({name, list.items.size() == 1 ? list.items[0] : list});
  };
  const auto add_blocks = [&](std::string_view per, const auto& blocks) {
    fields.push_back({"per", Verbatim{per}});
    for (const auto& [name, index] :
         {std::pair{"scale", blocks.scales()}, {"zero_point", blocks.zero_points()}}) {
      if (item(subgraph_.tensors(), index) == nullptr) continue;
      const Value value = builder_[use(index)];
      fields.push_back({name, value.tensor != TensorId::none ? AttributeValue(value.tensor)
                                                             : Verbatim{value.name}});
    }
    fields.push_back({"block_size", std::int64_t{blocks.block_size()}});
  };
  const std::size_t scales = items(quantization.scale()).size();
  if (const fb::BlockwiseQuantization* blocks = quantization.details_as_BlockwiseQuantization()) {
    add_blocks("block", *blocks);
    if (blocks->block_shape() != nullptr)
      fields.push_back({"block_shape", integer_list(builder_, *blocks->block_shape())});
  } else if (const fb::MultiAxisQuantization* axes =
                 quantization.details_as_MultiAxisQuantization()) {
    add_blocks("axes", *axes);
    fields.push_back({"axes", integer_list(builder_, items(axes->quantized_dimensions()))});
  } else if (const fb::CustomQuantization* custom = quantization.details_as_CustomQuantization()) {
    fields.push_back({"custom", opaque_bytes(builder_, bytes_of(custom->custom()))});
  } else if (quantization.details_type() > fb::QuantizationDetails::MultiAxisQuantization) {
    builder_.warn_incomplete("a tensor is quantized in a way that is newer than irlens");
  }
  if (scales > 0 && find<Verbatim>(fields, "per") == nullptr) {
    fields.push_back({"per", Verbatim{scales == 1 ? "tensor" : "channel"}});
    add_numbers("scale", quantization.scale());
    add_numbers("zero_point", quantization.zero_point());
    if (scales > 1) fields.push_back({"axis", std::int64_t{quantization.quantized_dimension()}});
  }
  add_numbers("min", quantization.min());
  add_numbers("max", quantization.max());
  return {builder_.copy(fields)};
}

// An integer LSTM keeps the scales of its gates in tensors that are no operands.
List SubgraphReader::intermediates_of(const fb::Operator& fb_operator) {
  return list_of(builder_, items(fb_operator.intermediates()),
                 [&](std::int32_t index) -> AttributeValue {
                   const fb::Tensor* fb_tensor = item(subgraph_.tensors(), index);
                   if (fb_tensor == nullptr || fb_tensor->quantization() == nullptr) return {};
                   return quantization_of(*fb_tensor->quantization());
                 });
}

ValueId SubgraphReader::bind_tensor(std::int32_t index, ValueId id) {
  if (builder_[id].name.empty()) builder_[id].name = builder_.copy(concat("tensor", index));
  if (const fb::QuantizationParameters* quantization = tensor_at(index).quantization())
    quantized_.emplace_back(id, quantization);
  return states_[index].value = id;
}

ValueId SubgraphReader::use(std::int32_t index) {
  if (index == kOptionalTensor) return ValueId::none;
  const fb::Tensor& fb_tensor = tensor_at(index);
  State& state = states_[index];
  if (state.value != ValueId::none) return state.value;
  const std::string_view name = bytes_of(fb_tensor.name());
  const Type type = file_.tensors.type_of(fb_tensor);
  TensorId tensor = file_.tensors.stored(fb_tensor, type);
  if (tensor == TensorId::none && !state.has_writer && type.element_count() == 0)
    tensor = builder_.add(Tensor{type}, {});
  if (tensor != TensorId::none) {
    const ValueId weight = draft_.add_weight(name, builder_.model()[tensor].type, tensor);
    if (file_.tensors.is_malformed(tensor))
      builder_.extend(builder_[weight].metadata, "malformed", true);
    return bind_tensor(index, weight);
  }
  if (fb_tensor.is_variable())
    return bind_tensor(index, draft_.add_implied("state", {}, name, type));
  state.is_read_before_write = state.has_writer;
  return bind_tensor(
      index, draft_.add_value(name, type,
                              state.has_writer ? Value::Kind::result : Value::Kind::undefined));
}

ValueId SubgraphReader::write(std::int32_t index) {
  if (index == kOptionalTensor) return ValueId::none;
  const fb::Tensor& fb_tensor = tensor_at(index);
  if (std::exchange(states_[index].is_read_before_write, false)) return states_[index].value;
  return bind_tensor(
      index, draft_.add_value(bytes_of(fb_tensor.name()), file_.tensors.type_of(fb_tensor)));
}

// A delegate's scratch tensor is shown as an attribute with its size, not as an edge. Returns
// whether the tensor was one.
bool SubgraphReader::record_scratch(NodeParts& parts, std::string_view name, std::int32_t index) {
  if (name.empty() || index == kOptionalTensor) return false;
  const Type type = file_.tensors.type_of(tensor_at(index));
  if (file_.tensors.stored(tensor_at(index), type) != TensorId::none) return false;
  parts.options.attributes.push_back({builder_.copy(concat(name, "_bytes")),
                                      static_cast<std::int64_t>(type.byte_size().value_or(0))});
  return true;
}

void SubgraphReader::connect(NodeParts& parts, const fb::Operator& fb_operator,
                             std::string_view op) {
  const auto tensor_name = [&](std::int32_t index) {
    return index == kOptionalTensor ? "" : bytes_of(tensor_at(index).name());
  };
  for (std::size_t position = 0; const std::int32_t index : items(fb_operator.inputs())) {
    const std::string_view part = delegate_part(op, tensor_name(index), position);
    const std::string_view name = part.empty() ? operand_name(op, position) : part;
    ++position;
    if (record_scratch(parts, part, index)) continue;
    const ValueId value = parts.operands.emplace_back(Operand{use(index), name}).value;
    // The runtime runs operators in file order, so this one reads stale bytes.
    if (value != ValueId::none && states_[index].is_read_before_write)
      parts.options.attributes.push_back(
          {"reads_before_it_is_written", std::ssize(parts.operands) - 1});
    if (part.empty() || value == ValueId::none) continue;
    if (builder_[value].metadata.empty())
      builder_.extend(builder_[value].metadata, keys::kRole, keys::kPayloadRole);
    if (part != "command_stream" && part != "microcode") continue;
    builder_.try_or_roll_back(
        [&] { parts.payload = file_.tensors.buffer(tensor_at(index).buffer()); });
    parts.is_payload_an_operand = true;
  }
  for (const std::int32_t index : items(fb_operator.outputs())) {
    if (!record_scratch(parts, delegate_part(op, tensor_name(index), std::nullopt), index))
      parts.results.push_back(write(index));
  }
}

void SubgraphReader::make_delegate(Node& node, NodeParts& parts) {
  std::vector<Attribute>& attributes = parts.options.attributes;
  const auto* offset = find<std::int64_t>(attributes, "bytecode_offset");
  const auto* size = find<std::int64_t>(attributes, "bytecode_size");
  if (node.op == kDispatch && offset != nullptr && size != nullptr) {
    const auto fault = builder_.try_or_roll_back(
        [&] { parts.payload = file_.tensors.range_of(nullptr, *offset, *size); });
    if (fault)
      builder_.warn_incomplete(concat("the bytecode of a delegate is not available: ", *fault));
    std::erase_if(attributes, [](const Attribute& a) { return a.name.starts_with("bytecode_"); });
  }
  node.kind = Node::Kind::delegate_call;
  node.placement =
      builder_
          .copy_one(Placement{node.op, builder_.copy(concat("delegate_", file_.delegate_calls++))})
          .data();
  if (parts.payload.bytes.empty()) return;
  attributes.insert(attributes.begin(), {keys::kPayloadBytes, std::ssize(parts.payload.bytes)});
  if (!parts.is_payload_an_operand)
    attributes.push_back({"payload", opaque_bytes(builder_, parts.payload)});
  builder_.extend(node.metadata, keys::kPayloadOffset,
                  static_cast<std::int64_t>(parts.payload.offset));
}

void SubgraphReader::read_operator(const fb::Operator& fb_operator) {
  const fb::OperatorCode* code = item(file_.root.operator_codes(), fb_operator.opcode_index());
  if (code == nullptr)
    fail("subgraph {} uses operator code {}, which the file does not list", subgraph_index_,
         fb_operator.opcode_index());
  Node node{.op = operator_name(builder_, *code)};
  NodeParts parts{{builder_, fb_operator}};
  FileRange custom;
  const auto fault = builder_.try_or_roll_back([&] {
    custom = file_.tensors.range_of(fb_operator.custom_options(),
                                    fb_operator.large_custom_options_offset(),
                                    fb_operator.large_custom_options_size());
  });
  if (node.op == kEdgeTpu) {
    parts.payload = custom;
  } else if (!custom.bytes.empty() && !parts.options.add_flexbuffer(builder_, custom.bytes)) {
    parts.options.attributes.push_back({"custom_options", opaque_bytes(builder_, custom)});
  }
  const UnknownFields unknown[] = {
      {builder_, file_.tensors.file_bytes(), *fb::BuiltinOptionsTypeTable(),
       static_cast<std::int64_t>(fb_operator.builtin_options_type()),
       fb_operator.builtin_options()},
      {builder_, file_.tensors.file_bytes(), *fb::BuiltinOptions2TypeTable(),
       static_cast<std::int64_t>(fb_operator.builtin_options_2_type()),
       fb_operator.builtin_options_2()}};
  for (const UnknownFields& fields : unknown)
    std::ranges::copy(fields.numbers, std::back_inserter(parts.options.attributes));
  if (const std::string_view owner = foreign_options(fb_operator, node.op); !owner.empty())
    builder_.extend(node.metadata, "options_of", Verbatim{owner});
  if (items(fb_operator.intermediates()).size() > 0)
    builder_.extend(node.metadata, "intermediates", intermediates_of(fb_operator));
  connect(parts, fb_operator, node.op);
  if (node.op == kEthosU || node.op == kNeutron || node.op == kEdgeTpu || node.op == kDispatch)
    make_delegate(node, parts);
  if (is_custom(*code)) builder_.extend(node.metadata, "custom", true);
  if (code->version() != 1)
    builder_.extend(node.metadata, "version", std::int64_t{code->version()});
  if (!parts.results.empty() && parts.results[0] != ValueId::none)
    node.scope = scopes_.of(builder_[parts.results[0]].name);
  node.attributes = builder_.copy(parts.options.attributes);

  const NodeId id = draft_.add_node(node, parts.operands, parts.results);
  if (fault) builder_.warn_incomplete(concat("its options are not available: ", *fault), id);
  if (node.op.starts_with("BUILTIN_") && !is_custom(*code)) {
    builder_.note("it is newer than irlens, which shows its options only as numbers", id);
  } else {
    for (const UnknownFields& fields : unknown) fields.report(builder_, id);
  }
  const auto role =
      node.op == "IF" || node.op == "STABLEHLO_CASE" ? Graph::Role::branch : Graph::Role::body;
  for (const Options::Called& called : parts.options.called) {
    if (item(file_.root.subgraphs(), called.subgraph) != nullptr) {
      file_.graphs.call(id, called.label, role, static_cast<std::size_t>(called.subgraph));
    } else if (called.subgraph != -1) {
      builder_.warn_incomplete(
          concat("it calls subgraph ", called.subgraph, ", which the file does not hold"), id);
    }
  }
}

// Converters write 1 in `shape` for a dynamic size. Any other number is worth showing, because the
// model runs with it until the caller resizes the input.
void SubgraphReader::read_input(std::int32_t index) {
  const Type type = file_.tensors.type_of(tensor_at(index));
  const ValueId id = bind_tensor(index, draft_.add_input(bytes_of(tensor_at(index).name()), type));
  const auto& sizes = items(tensor_at(index).shape());
  const bool is_usual = std::ranges::equal(sizes, type.dims, [](std::int32_t size, const Dim& dim) {
    return dim.is_static() || size == 1;
  });
  if (!is_usual && type.ranked)
    builder_.extend(builder_[id].metadata, "initial_shape", integer_list(builder_, sizes));
}

// The position of each of a signature's ports, in the alphabetical order of their names. The
// runtime sorts them so, and this lets diff compare signatures without comparing names.
List SubgraphReader::port_order(const Ports* named,
                                const flatbuffers::Vector<std::int32_t>* ports) {
  std::map<std::int64_t, std::int64_t> positions;
  for (std::int64_t position = 0; const std::int32_t index : items(ports))
    positions.emplace(index, position++);
  std::map<std::string_view, std::uint32_t> by_name;
  for (const fb::TensorMap* port : items(named))
    by_name[bytes_of(port->name())] = port->tensor_index();
  return list_of(builder_, by_name, [&](const auto& entry) -> AttributeValue {
    if (const auto position = positions.find(entry.second); position != positions.end())
      return position->second;
    return Verbatim{builder_.copy(concat("tensor ", entry.second))};
  });
}

void SubgraphReader::name_ports() {
  for (const fb::SignatureDef* signature : items(file_.root.signature_defs())) {
    if (signature->subgraph_index() != subgraph_index_) continue;
    builder_.charge_memory(items(subgraph_.inputs()).size() + items(subgraph_.outputs()).size());
    builder_.extend(builder_[draft_.id()].metadata, "signature_inputs",
                    port_order(signature->inputs(), subgraph_.inputs()));
    builder_.extend(builder_[draft_.id()].metadata, "signature_outputs",
                    port_order(signature->outputs(), subgraph_.outputs()));
    for (const auto* ports : {signature->inputs(), signature->outputs()}) {
      for (const fb::TensorMap* port : items(ports)) {
        if (port->tensor_index() < states_.size() &&
            states_[port->tensor_index()].value != ValueId::none)
          builder_.extend(builder_[states_[port->tensor_index()].value].metadata, keys::kRole,
                          builder_.copy(concat("signature ", bytes_of(port->name()))));
      }
    }
  }
}

void SubgraphReader::read() {
  for (const fb::Operator* fb_operator : items(subgraph_.operators())) {
    for (const std::int32_t index : items(fb_operator->outputs())) {
      if (item(subgraph_.tensors(), index) != nullptr) states_[index].has_writer = true;
    }
  }
  for (const std::int32_t index : items(subgraph_.inputs())) read_input(index);
  for (const fb::Operator* fb_operator : items(subgraph_.operators())) read_operator(*fb_operator);
  for (const std::int32_t index : items(subgraph_.outputs())) {
    if (index != kOptionalTensor) draft_.add_output(use(index));
  }
  // Scales may be tensors themselves, and so add to this list.
  while (!quantized_.empty()) {
    const auto [id, quantization] = quantized_.back();
    quantized_.pop_back();
    if (const Map fields = quantization_of(*quantization); !fields.entries.empty())
      builder_.extend(builder_[id].metadata, keys::kQuantization, fields);
  }
  name_ports();
}

}  // namespace

void read_subgraph(ModelFile& file, std::size_t position, GraphDraft& draft) {
  SubgraphReader(file, position, draft).read();
}

}  // namespace irlens::tflite
