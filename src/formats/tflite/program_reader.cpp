#include "formats/tflite/program_reader.h"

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
  for (const auto& [mark, name] : kNeutronParts) {
    if (op == kNeutron && tensor.find(mark) != std::string_view::npos) return name;
  }
  return {};
}

using Ports = flatbuffers::Vector<flatbuffers::Offset<fb::Named>>;

class ProgramReader {
 public:
  ProgramReader(ProgramFile& file, std::size_t place, GraphDraft& draft)
      : file_(file),
        builder_(file.builder),
        place_(place),
        program_(*item(file.root.programs(), static_cast<std::int64_t>(place))),
        draft_(draft),
        scopes_(builder_),
        slots_(items(program_.slots()).size()) {}
  void read();

 private:
  struct State {
    ValueId value = ValueId::none;
    bool is_awaited = false;  // It has been read, and a later call writes it.
    bool has_writer = false;
  };
  struct Parts {
    Options options;
    std::vector<Operand> operands;
    std::vector<ValueId> results;
    FileRange payload;
    bool is_payload_an_operand = false;
  };

  const fb::Slot& slot(std::int32_t index) const;
  Map quantization_of(const fb::Quantization& quantization);
  List intermediates_of(const fb::Call& call);
  ValueId settle(std::int32_t index, ValueId id);
  ValueId use(std::int32_t index);
  ValueId write(std::int32_t index);
  bool set_aside(Parts& parts, std::string_view name, std::int32_t index);
  void connect(Parts& parts, const fb::Call& call, std::string_view op);
  void make_delegate(Node& node, Parts& parts);
  void read_call(const fb::Call& call);
  void read_input(std::int32_t index);
  List port_order(const Ports* named, const flatbuffers::Vector<std::int32_t>* ports);
  void name_ports();

  ProgramFile& file_;
  Builder& builder_;
  std::size_t place_;
  const fb::Program& program_;
  GraphDraft& draft_;
  NameScopes scopes_;
  std::vector<State> slots_;
  std::vector<std::pair<ValueId, const fb::Quantization*>> quantized_;
};

const fb::Slot& ProgramReader::slot(std::int32_t index) const {
  const fb::Slot* found = item(program_.slots(), index);
  if (found == nullptr)
    fail("subgraph {} uses tensor {}, but has only {}", place_, index, slots_.size());
  return *found;
}

Map ProgramReader::quantization_of(const fb::Quantization& quantization) {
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
      if (item(program_.slots(), index) == nullptr) continue;
      const Value value = builder_[use(index)];
      fields.push_back({name, value.tensor != TensorId::none ? AttributeValue(value.tensor)
                                                             : Verbatim{value.name}});
    }
    fields.push_back({"block_size", std::int64_t{blocks.block_size()}});
  };
  const std::size_t scales = items(quantization.scales()).size();
  if (const fb::Blocks* blocks = quantization.scheme_as_block()) {
    add_blocks("block", *blocks);
    if (blocks->block_shape() != nullptr)
      fields.push_back({"block_shape", integer_list(builder_, *blocks->block_shape())});
  } else if (const fb::Axes* axes = quantization.scheme_as_axes()) {
    add_blocks("axes", *axes);
    fields.push_back({"axes", integer_list(builder_, items(axes->axes()))});
  } else if (const fb::Opaque* custom = quantization.scheme_as_custom()) {
    fields.push_back({"custom", opaque_bytes(builder_, bytes_of(custom->bytes()))});
  } else if (quantization.scheme_type() > fb::Scheme::axes) {
    builder_.warn_incomplete("a tensor is quantized in a way that is newer than irlens");
  }
  if (scales > 0 && find<Verbatim>(fields, "per") == nullptr) {
    fields.push_back({"per", Verbatim{scales == 1 ? "tensor" : "channel"}});
    add_numbers("scale", quantization.scales());
    add_numbers("zero_point", quantization.zero_points());
    if (scales > 1) fields.push_back({"axis", std::int64_t{quantization.axis()}});
  }
  add_numbers("min", quantization.least());
  add_numbers("max", quantization.greatest());
  return {builder_.copy(fields)};
}

// An integer LSTM keeps the scales of its gates in tensors that are no operands.
List ProgramReader::intermediates_of(const fb::Call& call) {
  return list_of(builder_, items(call.intermediates()), [&](std::int32_t index) -> AttributeValue {
    const fb::Slot* stated = item(program_.slots(), index);
    if (stated == nullptr || stated->quantization() == nullptr) return {};
    return quantization_of(*stated->quantization());
  });
}

ValueId ProgramReader::settle(std::int32_t index, ValueId id) {
  if (builder_[id].name.empty()) builder_[id].name = builder_.copy(concat("tensor", index));
  if (const fb::Quantization* quantization = slot(index).quantization())
    quantized_.emplace_back(id, quantization);
  return slots_[index].value = id;
}

ValueId ProgramReader::use(std::int32_t index) {
  if (index == -1) return ValueId::none;
  const fb::Slot& stated = slot(index);
  State& state = slots_[index];
  if (state.value != ValueId::none) return state.value;
  const std::string_view name = bytes_of(stated.name());
  const Type type = file_.tensors.type_of(stated);
  TensorId tensor = file_.tensors.stored(stated, type);
  if (tensor == TensorId::none && !state.has_writer && type.element_count() == 0)
    tensor = builder_.add(Tensor{type}, {});
  if (tensor != TensorId::none) {
    const ValueId weight = draft_.add_weight(name, builder_.model()[tensor].type, tensor);
    if (file_.tensors.is_malformed(tensor))
      builder_.extend(builder_[weight].metadata, "malformed", true);
    return settle(index, weight);
  }
  if (stated.is_variable()) return settle(index, draft_.add_implied("state", {}, name, type));
  state.is_awaited = state.has_writer;
  return settle(index,
                draft_.add_value(name, type,
                                 state.has_writer ? Value::Kind::result : Value::Kind::undefined));
}

ValueId ProgramReader::write(std::int32_t index) {
  if (index == -1) return ValueId::none;
  const fb::Slot& stated = slot(index);
  if (std::exchange(slots_[index].is_awaited, false)) return slots_[index].value;
  return settle(index, draft_.add_value(bytes_of(stated.name()), file_.tensors.type_of(stated)));
}

// A delegate's working memory is no edge, and is shown by its size.
bool ProgramReader::set_aside(Parts& parts, std::string_view name, std::int32_t index) {
  if (name.empty() || index == -1) return false;
  const Type type = file_.tensors.type_of(slot(index));
  if (file_.tensors.stored(slot(index), type) != TensorId::none) return false;
  parts.options.attributes.push_back({builder_.copy(concat(name, "_bytes")),
                                      static_cast<std::int64_t>(type.byte_size().value_or(0))});
  return true;
}

void ProgramReader::connect(Parts& parts, const fb::Call& call, std::string_view op) {
  const auto tensor_name = [&](std::int32_t index) {
    return index == -1 ? "" : bytes_of(slot(index).name());
  };
  for (std::size_t place = 0; const std::int32_t index : items(call.inputs())) {
    const std::string_view part = delegate_part(op, tensor_name(index), place);
    const std::string_view name = part.empty() ? operand_name(op, place) : part;
    ++place;
    if (set_aside(parts, part, index)) continue;
    const ValueId value = parts.operands.emplace_back(Operand{use(index), name}).value;
    // The runtime goes in file order, so it reads what the tensor's bytes held before.
    if (value != ValueId::none && slots_[index].is_awaited)
      parts.options.attributes.push_back(
          {"reads_before_it_is_written", std::ssize(parts.operands) - 1});
    if (part.empty() || value == ValueId::none) continue;
    if (builder_[value].metadata.empty())
      builder_.extend(builder_[value].metadata, keys::kRole, keys::kPayloadRole);
    if (part != "command_stream" && part != "microcode") continue;
    builder_.try_or_roll_back([&] { parts.payload = file_.tensors.buffer(slot(index).buffer()); });
    parts.is_payload_an_operand = true;
  }
  for (const std::int32_t index : items(call.outputs())) {
    if (!set_aside(parts, delegate_part(op, tensor_name(index), std::nullopt), index))
      parts.results.push_back(write(index));
  }
}

void ProgramReader::make_delegate(Node& node, Parts& parts) {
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

void ProgramReader::read_call(const fb::Call& call) {
  const fb::Code* code = item(file_.root.codes(), call.code());
  if (code == nullptr)
    fail("subgraph {} uses operator code {}, which the file does not list", place_, call.code());
  Node node{.op = operator_name(builder_, *code)};
  Parts parts{{builder_, call}};
  FileRange custom;
  const auto fault = builder_.try_or_roll_back([&] {
    custom = file_.tensors.range_of(call.custom(), call.custom_offset(), call.custom_size());
  });
  if (node.op == kEdgeTpu) {
    parts.payload = custom;
  } else if (!custom.bytes.empty() && !parts.options.add_flexible(builder_, custom.bytes)) {
    parts.options.attributes.push_back({"custom_options", opaque_bytes(builder_, custom)});
  }
  const UnknownFields unknown[] = {
      {builder_, file_.tensors.file_bytes(), *fb::OptionsTypeTable(),
       static_cast<std::int64_t>(call.options_type()), call.options()},
      {builder_, file_.tensors.file_bytes(), *fb::LaterOptionsTypeTable(),
       static_cast<std::int64_t>(call.later_options_type()), call.later_options()}};
  for (const UnknownFields& fields : unknown)
    std::ranges::copy(fields.numbers, std::back_inserter(parts.options.attributes));
  if (const std::string_view owner = foreign_options(call, node.op); !owner.empty())
    builder_.extend(node.metadata, "options_of", Verbatim{owner});
  if (items(call.intermediates()).size() > 0)
    builder_.extend(node.metadata, "intermediates", intermediates_of(call));
  connect(parts, call, node.op);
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
    if (item(file_.root.programs(), called.program) != nullptr) {
      file_.graphs.call(id, called.label, role, static_cast<std::size_t>(called.program));
    } else if (called.program != -1) {
      builder_.warn_incomplete(
          concat("it calls subgraph ", called.program, ", which the file does not hold"), id);
    }
  }
}

// Converters write 1 for a dynamic size. Any other is what runs until the caller resizes.
void ProgramReader::read_input(std::int32_t index) {
  const Type type = file_.tensors.type_of(slot(index));
  const ValueId id = settle(index, draft_.add_input(bytes_of(slot(index).name()), type));
  const auto& sizes = items(slot(index).sizes());
  const bool is_usual = std::ranges::equal(sizes, type.dims, [](std::int32_t size, const Dim& dim) {
    return dim.is_static() || size == 1;
  });
  if (!is_usual && type.ranked)
    builder_.extend(builder_[id].metadata, "initial_shape", integer_list(builder_, sizes));
}

// A signature's names are kept sorted, so this is what it does whatever they are.
List ProgramReader::port_order(const Ports* named, const flatbuffers::Vector<std::int32_t>* ports) {
  std::map<std::int64_t, std::int64_t> places;
  for (std::int64_t place = 0; const std::int32_t index : items(ports))
    places.emplace(index, place++);
  std::map<std::string_view, std::uint32_t> by_name;
  for (const fb::Named* port : items(named)) by_name[bytes_of(port->name())] = port->index();
  return list_of(builder_, by_name, [&](const auto& entry) -> AttributeValue {
    if (const auto place = places.find(entry.second); place != places.end()) return place->second;
    return Verbatim{builder_.copy(concat("tensor ", entry.second))};
  });
}

void ProgramReader::name_ports() {
  for (const fb::Signature* signature : items(file_.root.signatures())) {
    if (signature->program() != place_) continue;
    builder_.charge_memory(items(program_.inputs()).size() + items(program_.outputs()).size());
    builder_.extend(builder_[draft_.id()].metadata, "signature_inputs",
                    port_order(signature->inputs(), program_.inputs()));
    builder_.extend(builder_[draft_.id()].metadata, "signature_outputs",
                    port_order(signature->outputs(), program_.outputs()));
    for (const auto* ports : {signature->inputs(), signature->outputs()}) {
      for (const fb::Named* port : items(ports)) {
        if (port->index() < slots_.size() && slots_[port->index()].value != ValueId::none)
          builder_.extend(builder_[slots_[port->index()].value].metadata, keys::kRole,
                          builder_.copy(concat("signature ", bytes_of(port->name()))));
      }
    }
  }
}

void ProgramReader::read() {
  for (const fb::Call* call : items(program_.calls())) {
    for (const std::int32_t index : items(call->outputs())) {
      if (item(program_.slots(), index) != nullptr) slots_[index].has_writer = true;
    }
  }
  for (const std::int32_t index : items(program_.inputs())) read_input(index);
  for (const fb::Call* call : items(program_.calls())) read_call(*call);
  for (const std::int32_t index : items(program_.outputs())) {
    if (index != -1) draft_.add_output(use(index));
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

void read_program(ProgramFile& file, std::size_t place, GraphDraft& draft) {
  ProgramReader(file, place, draft).read();
}

}  // namespace irlens::tflite
