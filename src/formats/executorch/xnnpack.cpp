#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/executorch/payload.h"
#include "formats/support/graph_draft.h"
#include "formats/support/scanner.h"
#include "model/metadata_keys.h"
#include "xnnpack_generated.h"

namespace irlens::executorch {
namespace {

using enum ElementType;

constexpr std::int64_t kNoValue = UINT32_MAX;
constexpr std::uint32_t kNoDebugHandle = 65535;

// Four-bit weights are stored with 8 added.
constexpr std::pair<ElementType, std::string_view> kXnnpackElements[] = {
    {unknown, "invalid"}, {float32, "fp32"},  {float16, "fp16"},  {int8, "qint8"},
    {uint8, "quint8"},    {int32, "qint32"},  {int8, "qcint8"},   {int32, "qcint32"},
    {uint4, "qcint4"},    {int8, "qdint8"},   {uint4, "qbint4"},  {int8, "qpint8"},
    {int32, "int32"},     {float32, "pfp32"}, {bfloat16, "bf16"},
};

class XnnpackReader {
 public:
  XnnpackReader(const PayloadSource& source, const PayloadHeader& header, const xnn::XNNGraph& root)
      : source_(source),
        header_(header),
        root_(root),
        builder_(source.builder),
        draft_(builder_, "XNNPACK", Graph::Role::payload) {}
  Payload read() &&;

 private:
  struct Declared {
    const xnn::XNNTensorValue* tensor = nullptr;
    const xnn::XNNQuantizedTensorValue* quantized = nullptr;
    ValueId value = ValueId::none;
  };

  Declared& declared(std::int64_t id);
  TensorId constant(std::uint32_t index, const Type& type);
  Map quantization_of(const xnn::XNNQuantizedTensorValue& quantized);
  ValueId define(std::int64_t id, Value::Kind kind);
  void describe_roles(const std::vector<std::int64_t>& inputs,
                      const std::vector<std::int64_t>& outputs);
  ValueId use(std::int64_t id);
  std::vector<std::int64_t> in_call_order(const flatbuffers::Vector<std::uint32_t>* ids);
  void read_node(const xnn::XNode& xnode);

  const PayloadSource& source_;
  const PayloadHeader& header_;
  const xnn::XNNGraph& root_;
  Builder& builder_;
  GraphDraft draft_;
  std::map<std::int64_t, Declared> values_;
  bool is_fully_read_ = true;
};

XnnpackReader::Declared& XnnpackReader::declared(std::int64_t id) {
  const auto found = values_.find(id);
  if (found == values_.end()) fail("it names value {}, which it does not have", id);
  return found->second;
}

TensorId XnnpackReader::constant(std::uint32_t index, const Type& type) {
  if (const xnn::ConstantDataOffset* found = item(root_.constant_data(), index)) {
    return header_.constant(source_, bytes_of(found->named_key()), found->offset(), found->size(),
                            type);
  }
  const xnn::Buffer* early = item(root_.constant_buffer(), index);
  const FileRange range =
      header_.flatbuffer.around(early == nullptr ? "" : bytes_of(early->storage()));
  return builder_.add(Tensor{.type = type}, range.as_tensor_data(builder_));
}

Map XnnpackReader::quantization_of(const xnn::XNNQuantizedTensorValue& quantized) {
  const auto& schemes = *xnn::XNNQuantParamsTypeTable();
  const auto tag = static_cast<std::int64_t>(quantized.quant_params_type());
  const void* table = quantized.quant_params();
  std::vector<Attribute> fields = union_fields(builder_, schemes, tag, table);
  if (const auto* index = find<std::int64_t>(fields, "no_scale_buffer_idx");
      index != nullptr && *index > 0) {
    const ElementType element = quantized.quant_params_as_group() != nullptr ? bfloat16 : float32;
    const Type type = tensor_type(builder_, element, {},
                                  std::array{*find<std::int64_t>(fields, "no_num_scales")});
    fields.front().value = constant(static_cast<std::uint32_t>(*index), type);
  }
  std::erase_if(fields, [](const Attribute& f) {
    return f.name.starts_with("no_") ||
           (f.value.as<List>() != nullptr && f.value.as<List>()->items.empty());
  });
  fields.insert(fields.begin(), {"per", Verbatim{member_name(schemes, tag)}});
  is_fully_read_ &=
      UnknownFields(builder_, header_.flatbuffer.bytes, schemes, tag, table).numbers.empty();
  return {builder_.copy(fields)};
}

ValueId XnnpackReader::define(std::int64_t id, Value::Kind kind) {
  Declared& entry = declared(id);
  const auto code = static_cast<std::size_t>(entry.tensor->datatype());
  const auto [element, spelling] =
      code < std::size(kXnnpackElements)
          ? kXnnpackElements[code]
          : std::pair(unknown, builder_.copy(concat(entry.tensor->datatype())));
  Type type = tensor_type(builder_, element, spelling, items(entry.tensor->dims()));
  type.dims = type.dims.first(std::min<std::size_t>(type.dims.size(), entry.tensor->num_dims()));
  is_fully_read_ &= type.dims.size() == entry.tensor->num_dims();
  const std::string name = concat('x', id);
  if (kind == Value::Kind::weight) {
    entry.value =
        draft_.add_weight(name, type, constant(entry.tensor->constant_buffer_idx(), type));
  } else {
    entry.value = kind == Value::Kind::input ? draft_.add_input(name, type)
                                             : draft_.add_value(name, type, kind);
  }
  if (entry.quantized != nullptr) {
    const Map quantization = quantization_of(*entry.quantized);
    builder_.extend(builder_[entry.value].metadata, keys::kQuantization, quantization);
  }
  if (const std::int64_t dynamic = entry.tensor->dq_datatype(); dynamic != 0)
    builder_.extend(builder_[entry.value].metadata, "dq_datatype", dynamic);
  return entry.value;
}

// The runtime uses each value's own flags and external id. They normally repeat the graph's lists
// of inputs and outputs, so they are shown only where they differ.
void XnnpackReader::describe_roles(const std::vector<std::int64_t>& inputs,
                                   const std::vector<std::int64_t>& outputs) {
  constexpr std::uint32_t kInputFlag = 1;
  constexpr std::uint32_t kOutputFlag = 2;
  struct External {
    std::uint32_t flags = 0;
    std::int64_t external_id = kNoValue;
  };
  std::map<std::int64_t, External> roles;
  std::int64_t position = 0;
  for (const std::int64_t id : inputs) roles[id] = {kInputFlag, position++};
  for (const std::int64_t id : outputs) roles[id] = {roles[id].flags | kOutputFlag, position++};
  for (const auto& [id, entry] : values_) {
    if (entry.value == ValueId::none) continue;
    const auto add = [&, value = entry.value](std::string_view name, std::int64_t stored,
                                              std::int64_t usual) {
      if (stored != usual) builder_.extend(builder_[value].metadata, name, stored);
    };
    add("flags", entry.tensor->flags(), roles[id].flags);
    add("external_id", entry.tensor->external_id(), roles[id].external_id);
    if (builder_[entry.value].kind != Value::Kind::weight)
      add("constant_buffer_idx", entry.tensor->constant_buffer_idx(), 0);
  }
}

ValueId XnnpackReader::use(std::int64_t id) {
  if (id == kNoValue) return ValueId::none;
  const Declared& entry = declared(id);
  if (entry.value != ValueId::none) return entry.value;
  return define(
      id, entry.tensor->constant_buffer_idx() > 0 ? Value::Kind::weight : Value::Kind::undefined);
}

std::vector<std::int64_t> XnnpackReader::in_call_order(
    const flatbuffers::Vector<std::uint32_t>* ids) {
  std::vector<std::int64_t> sorted(items(ids).begin(), items(ids).end());
  for (const std::int64_t id : sorted) declared(id);
  std::ranges::stable_sort(sorted, {},
                           [&](std::int64_t id) { return declared(id).tensor->external_id(); });
  return sorted;
}

// xnnpack.fbs says what the names of fields mean.
void XnnpackReader::read_node(const xnn::XNode& xnode) {
  const auto tag = static_cast<std::int64_t>(xnode.xnode_union_type());
  Node node{.op = member_name(*xnn::XNodeUnionTypeTable(), tag)};
  if (node.op.empty()) {
    const NodeId unknown_node =
        draft_.add_node({.op = builder_.copy(concat("XNN_operator_", tag))}, {}, {});
    builder_.note("irlens does not know this operator, so its edges are missing", unknown_node);
    is_fully_read_ = false;
    return;
  }
  const std::size_t max_operands =
      node.op.starts_with("XNNConcatenate") ? node.op.back() - '0' : SIZE_MAX;
  std::vector<Operand> operands;
  std::vector<std::int64_t> result_ids;
  std::vector<Attribute> attributes;
  std::vector<AttributeValue> list;
  const auto& operators = *xnn::XNodeUnionTypeTable();
  is_fully_read_ &=
      UnknownFields(builder_, header_.flatbuffer.bytes, operators, tag, xnode.xnode_union())
          .numbers.empty();
  const std::vector<Attribute> fields = union_fields(builder_, operators, tag, xnode.xnode_union());
  for (auto [name, value] : fields) {
    const std::int64_t number = value.as<std::int64_t>() != nullptr ? *value.as<std::int64_t>() : 0;
    if (consume(name, "in_")) {
      if (operands.size() < max_operands) operands.push_back({use(number), name});
    } else if (name.starts_with("out_")) {
      result_ids.push_back(number);
    } else if (name.find("__") != std::string_view::npos) {
      name = take_until(name, "__");
      if (attributes.empty() || attributes.back().name != name) {
        attributes.push_back({name, {}});
        list.clear();
      }
      list.push_back(value);
      attributes.back().value = List{builder_.copy(list)};
    } else if (name == "no_num_dims") {
      if (number != std::ssize(fields[1].value.as<List>()->items))
        attributes.push_back({"rank", value});
    } else if (name != "flags" || number != 0) {
      attributes.push_back({name, value});
    }
  }
  if (const xnn::OutputMinMax* clamp = xnode.output_min_max();
      clamp != nullptr && (clamp->output_min() != -INFINITY || clamp->output_max() != INFINITY)) {
    attributes.insert(
        attributes.begin(),
        {"clamp",
         list_of(builder_, std::array{clamp->output_min(), clamp->output_max()}, std::identity())});
  }
  node.attributes = builder_.copy(attributes);
  if (xnode.debug_handle() != kNoDebugHandle)
    builder_.extend(node.metadata, keys::kDebugHandle, std::int64_t{xnode.debug_handle()});
  std::vector<ValueId> results;
  results.reserve(result_ids.size());
  for (const std::int64_t id : result_ids) results.push_back(define(id, Value::Kind::result));
  draft_.add_node(node, operands, results);
}

Payload XnnpackReader::read() && {
  for (const xnn::XValue* value : items(root_.xvalues())) {
    const xnn::XNNQuantizedTensorValue* quantized =
        value->xvalue_union_as_XNNQuantizedTensorValue();
    const xnn::XNNTensorValue* tensor =
        quantized != nullptr ? quantized->tensor_value() : value->xvalue_union_as_XNNTensorValue();
    if (tensor != nullptr) values_.try_emplace(tensor->id_out(), Declared{tensor, quantized});
  }
  const std::vector<std::int64_t> inputs = in_call_order(root_.input_ids());
  const std::vector<std::int64_t> outputs = in_call_order(root_.output_ids());
  for (const std::int64_t id : inputs) define(id, Value::Kind::input);
  for (const xnn::XNode* xnode : items(root_.xnodes())) read_node(*xnode);
  for (const std::int64_t id : outputs) {
    if (id != kNoValue) draft_.add_output(use(id));
  }
  describe_roles(inputs, outputs);
  Payload payload = payload_with(builder_, {draft_.finish()});
  payload.is_fully_read = is_fully_read_;
  return payload;
}

}  // namespace

Payload read_xnnpack(const PayloadSource& source) {
  const PayloadHeader header(source.range, "XH00");
  const std::string_view bytes = header.flatbuffer.bytes;
  const bool is_known = has_magic(bytes, kFileIdentifierAt, "XN00") || has_magic(bytes, 4, "XN01");
  const auto* root = is_known ? verified_root<xnn::XNNGraph>(bytes) : nullptr;
  if (root == nullptr) fail("it is damaged, or no XNNPACK graph of version XN00 or XN01");
  return XnnpackReader(source, header, *root).read();
}

}  // namespace irlens::executorch
