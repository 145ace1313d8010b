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
  XnnpackReader(const PayloadSource& source, const Envelope& envelope, const xnn::Root& root)
      : source_(source),
        envelope_(envelope),
        root_(root),
        builder_(source.builder),
        draft_(builder_, "XNNPACK", Graph::Role::payload) {}
  Payload read() &&;

 private:
  struct Declared {
    const xnn::Plain* plain = nullptr;
    const xnn::Quantized* quantized = nullptr;
    ValueId value = ValueId::none;
  };

  Declared& declared(std::int64_t id);
  TensorId constant(std::uint32_t index, const Type& type);
  Map quantization_of(const xnn::Quantized& quantized);
  ValueId define(std::int64_t id, Value::Kind kind);
  void describe_roles(const std::vector<std::int64_t>& inputs,
                      const std::vector<std::int64_t>& outputs);
  ValueId use(std::int64_t id);
  std::vector<std::int64_t> in_call_order(const flatbuffers::Vector<std::uint32_t>* ids);
  void read_call(const xnn::Call& call);

  const PayloadSource& source_;
  const Envelope& envelope_;
  const xnn::Root& root_;
  Builder& builder_;
  GraphDraft draft_;
  std::map<std::int64_t, Declared> values_;
  bool is_whole_ = true;
};

XnnpackReader::Declared& XnnpackReader::declared(std::int64_t id) {
  const auto found = values_.find(id);
  if (found == values_.end()) fail("it names value {}, which it does not have", id);
  return found->second;
}

TensorId XnnpackReader::constant(std::uint32_t index, const Type& type) {
  if (const xnn::Constant* found = item(root_.constants(), index)) {
    return envelope_.constant(source_, bytes_of(found->key()), found->offset(), found->size(),
                              type);
  }
  const xnn::Bytes* early = item(root_.inline_constants(), index);
  const FileRange range =
      envelope_.flatbuffer.around(early == nullptr ? "" : bytes_of(early->data()));
  return builder_.add(Tensor{.type = type}, range.as_tensor_data(builder_));
}

Map XnnpackReader::quantization_of(const xnn::Quantized& quantized) {
  const auto& schemes = *xnn::QuantizationTypeTable();
  const auto tag = static_cast<std::int64_t>(quantized.quantization_type());
  const void* table = quantized.quantization();
  std::vector<Attribute> fields = union_fields(builder_, schemes, tag, table);
  if (const auto* index = find<std::int64_t>(fields, "no_constant");
      index != nullptr && *index > 0) {
    const ElementType element = quantized.quantization_as_group() != nullptr ? bfloat16 : float32;
    const Type type =
        tensor_type(builder_, element, {}, std::array{*find<std::int64_t>(fields, "no_count")});
    fields.front().value = constant(static_cast<std::uint32_t>(*index), type);
  }
  std::erase_if(fields, [](const Attribute& f) {
    return f.name.starts_with("no_") ||
           (f.value.as<List>() != nullptr && f.value.as<List>()->items.empty());
  });
  fields.insert(fields.begin(), {"per", Verbatim{member_name(schemes, tag)}});
  is_whole_ &=
      UnknownFields(builder_, envelope_.flatbuffer.bytes, schemes, tag, table).numbers.empty();
  return {builder_.copy(fields)};
}

ValueId XnnpackReader::define(std::int64_t id, Value::Kind kind) {
  Declared& entry = declared(id);
  const auto code = static_cast<std::size_t>(entry.plain->element());
  const auto [element, spelling] =
      code < std::size(kXnnpackElements)
          ? kXnnpackElements[code]
          : std::pair(unknown, builder_.copy(concat(entry.plain->element())));
  Type type = tensor_type(builder_, element, spelling, items(entry.plain->sizes()));
  type.dims = type.dims.first(std::min<std::size_t>(type.dims.size(), entry.plain->rank()));
  is_whole_ &= type.dims.size() == entry.plain->rank();
  const std::string name = concat('x', id);
  if (kind == Value::Kind::weight) {
    entry.value = draft_.add_weight(name, type, constant(entry.plain->constant(), type));
  } else {
    entry.value = kind == Value::Kind::input ? draft_.add_input(name, type)
                                             : draft_.add_value(name, type, kind);
  }
  if (entry.quantized != nullptr) {
    const Map quantization = quantization_of(*entry.quantized);
    builder_.extend(builder_[entry.value].metadata, keys::kQuantization, quantization);
  }
  if (const std::int64_t dynamic = entry.plain->dynamic_element(); dynamic != 0)
    builder_.extend(builder_[entry.value].metadata, "dq_datatype", dynamic);
  return entry.value;
}

// The runtime goes by each value's own fields, which as a rule only repeat the lists of ports.
void XnnpackReader::describe_roles(const std::vector<std::int64_t>& inputs,
                                   const std::vector<std::int64_t>& outputs) {
  constexpr std::uint32_t kInputFlag = 1;
  constexpr std::uint32_t kOutputFlag = 2;
  struct Role {
    std::uint32_t flags = 0;
    std::int64_t external_id = kNoValue;
  };
  std::map<std::int64_t, Role> roles;
  std::int64_t place = 0;
  for (const std::int64_t id : inputs) roles[id] = {kInputFlag, place++};
  for (const std::int64_t id : outputs) roles[id] = {roles[id].flags | kOutputFlag, place++};
  for (const auto& [id, entry] : values_) {
    if (entry.value == ValueId::none) continue;
    const auto add = [&, value = entry.value](std::string_view name, std::int64_t stored,
                                              std::int64_t usual) {
      if (stored != usual) builder_.extend(builder_[value].metadata, name, stored);
    };
    add("flags", entry.plain->flags(), roles[id].flags);
    add("external_id", entry.plain->external_id(), roles[id].external_id);
    if (builder_[entry.value].kind != Value::Kind::weight)
      add("constant_buffer_idx", entry.plain->constant(), 0);
  }
}

ValueId XnnpackReader::use(std::int64_t id) {
  if (id == kNoValue) return ValueId::none;
  const Declared& entry = declared(id);
  if (entry.value != ValueId::none) return entry.value;
  return define(id, entry.plain->constant() > 0 ? Value::Kind::weight : Value::Kind::undefined);
}

std::vector<std::int64_t> XnnpackReader::in_call_order(
    const flatbuffers::Vector<std::uint32_t>* ids) {
  std::vector<std::int64_t> sorted(items(ids).begin(), items(ids).end());
  for (const std::int64_t id : sorted) declared(id);
  std::ranges::stable_sort(sorted, {},
                           [&](std::int64_t id) { return declared(id).plain->external_id(); });
  return sorted;
}

// xnnpack.fbs says what the names of fields mean.
void XnnpackReader::read_call(const xnn::Call& call) {
  const auto tag = static_cast<std::int64_t>(call.op_type());
  Node node{.op = member_name(*xnn::OperatorTypeTable(), tag)};
  if (node.op.empty()) {
    const NodeId unknown_node =
        draft_.add_node({.op = builder_.copy(concat("XNN_operator_", tag))}, {}, {});
    builder_.note("irlens does not know this operator, so its edges are missing", unknown_node);
    is_whole_ = false;
    return;
  }
  const std::size_t most_operands =
      node.op.starts_with("XNNConcatenate") ? node.op.back() - '0' : SIZE_MAX;
  std::vector<Operand> operands;
  std::vector<std::int64_t> result_ids;
  std::vector<Attribute> attributes;
  std::vector<AttributeValue> list;
  const auto& operators = *xnn::OperatorTypeTable();
  is_whole_ &= UnknownFields(builder_, envelope_.flatbuffer.bytes, operators, tag, call.op())
                   .numbers.empty();
  const std::vector<Attribute> fields = union_fields(builder_, operators, tag, call.op());
  for (auto [name, value] : fields) {
    const std::int64_t number = value.as<std::int64_t>() != nullptr ? *value.as<std::int64_t>() : 0;
    if (consume(name, "in_")) {
      if (operands.size() < most_operands) operands.push_back({use(number), name});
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
    } else if (name == "no_rank") {
      if (number != std::ssize(fields[1].value.as<List>()->items))
        attributes.push_back({"rank", value});
    } else if (name != "flags" || number != 0) {
      attributes.push_back({name, value});
    }
  }
  if (const xnn::Range* clamp = call.clamp();
      clamp != nullptr && (clamp->low() != -INFINITY || clamp->high() != INFINITY)) {
    attributes.insert(
        attributes.begin(),
        {"clamp", list_of(builder_, std::array{clamp->low(), clamp->high()}, std::identity())});
  }
  node.attributes = builder_.copy(attributes);
  if (call.debug_handle() != kNoDebugHandle)
    builder_.extend(node.metadata, keys::kDebugHandle, std::int64_t{call.debug_handle()});
  std::vector<ValueId> results;
  results.reserve(result_ids.size());
  for (const std::int64_t id : result_ids) results.push_back(define(id, Value::Kind::result));
  draft_.add_node(node, operands, results);
}

Payload XnnpackReader::read() && {
  for (const xnn::Item* value : items(root_.values())) {
    const xnn::Quantized* quantized = value->form_as_Quantized();
    const xnn::Plain* plain = quantized != nullptr ? quantized->plain() : value->form_as_Plain();
    if (plain != nullptr) values_.try_emplace(plain->id(), Declared{plain, quantized});
  }
  const std::vector<std::int64_t> inputs = in_call_order(root_.inputs());
  const std::vector<std::int64_t> outputs = in_call_order(root_.outputs());
  for (const std::int64_t id : inputs) define(id, Value::Kind::input);
  for (const xnn::Call* call : items(root_.calls())) read_call(*call);
  for (const std::int64_t id : outputs) {
    if (id != kNoValue) draft_.add_output(use(id));
  }
  describe_roles(inputs, outputs);
  Payload payload = payload_with(builder_, {draft_.finish()});
  payload.is_whole = is_whole_;
  return payload;
}

}  // namespace

Payload read_xnnpack(const PayloadSource& source) {
  const Envelope envelope(source.range, "XH00");
  const std::string_view bytes = envelope.flatbuffer.bytes;
  const bool is_known = has_magic(bytes, 4, "XN00") || has_magic(bytes, 4, "XN01");
  const auto* root = is_known ? verified_root<xnn::Root>(bytes) : nullptr;
  if (root == nullptr) fail("it is damaged, or no XNNPACK graph of version XN00 or XN01");
  return XnnpackReader(source, envelope, *root).read();
}

}  // namespace irlens::executorch
