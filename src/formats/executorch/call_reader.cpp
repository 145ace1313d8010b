#include "formats/executorch/call_reader.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/executorch/compile_spec.h"
#include "formats/executorch/payload.h"
#include "formats/support/opaque_bytes.h"
#include "model/metadata_keys.h"

namespace irlens::executorch {
namespace {

std::map<SlotId, std::size_t> count_mentions(const stored::Method& method, const SlotTable& slots) {
  std::map<SlotId, std::size_t> mentions;
  const auto count = [&](const auto* list) {
    for (const SlotId slot : items(list)) {
      for (const SlotId member : slots.members(slot)) ++mentions[member];
    }
  };
  count(method.outputs());
  for (const stored::Chain* chain : items(method.chains())) {
    for (const stored::Instruction* instruction : items(chain->instructions())) {
      if (const auto* call = instruction->step_as_CallKernel()) count(call->slots());
      if (const auto* call = instruction->step_as_CallDelegate()) count(call->slots());
      if (const auto* move = instruction->step_as_Move()) ++mentions[move->from()];
      if (const auto* jump = instruction->step_as_JumpUnless()) ++mentions[jump->condition()];
    }
  }
  return mentions;
}

}  // namespace

CallReader::CallReader(Builder& builder, ProgramFile& file, const stored::Method& method,
                       const SlotTable& slots, Dataflow& dataflow)
    : builder_(builder), file_(file), method_(method), slots_(slots), dataflow_(dataflow) {}

// Tensors and computed numbers are operands. All else is an attribute.
void CallReader::add_argument(Arguments& arguments, SlotId slot, std::string_view name,
                              std::size_t position, GraphDraft& here) {
  const std::vector<SlotId> members = slots_.members(slot);
  if (slots_.tensor(slot) != nullptr || slots_.is_tensor_list(slot) || dataflow_.is_written(slot)) {
    for (const SlotId member : members) {
      arguments.operands.push_back(
          {member < 0 ? ValueId::none : dataflow_.read(member, here), name});
    }
    return;
  }
  if (name.empty()) name = builder_.copy(concat("arg", position));
  AttributeValue value = slots_.literal(slot);
  if (const auto* code = value.as<std::int64_t>();
      code != nullptr && name.ends_with("dtype") && *code >= 0 && *code <= INT8_MAX) {
    const ElementType element =
        static_type(builder_, static_cast<std::int8_t>(*code), nullptr).element;
    if (element != ElementType::unknown) value = Verbatim{to_string(element)};
  }
  if (std::ranges::any_of(members, [&](SlotId member) { return dataflow_.is_written(member); })) {
    value = list_of(builder_, members, [&](SlotId member) -> AttributeValue {
      const ValueId computed = dataflow_.read(member, here);
      if (computed == ValueId::none) return slots_.literal(member);
      arguments.operands.push_back({computed, name});
      return Verbatim{builder_[computed].name};
    });
  }
  arguments.attributes.push_back({name, value});
}

// Few kernels survive it when a result is planned onto an operand.
void CallReader::note_overwritten(Arguments& arguments) {
  for (std::int64_t place = 0; const Operand& operand : arguments.operands) {
    if (dataflow_.plan().is_overwritten(operand.value))
      arguments.attributes.push_back({"overwrites_operand", place});
    ++place;
  }
}

NodeId CallReader::read_kernel(const stored::CallKernel& stored_call, GraphDraft& here) {
  const KernelCall call(method_, slots_, stored_call);
  Arguments arguments;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    // A scan starts by copying into fresh bytes, and what those held before is no operand.
    if (i == 0 && call.op == "aten::copy_" && dataflow_.is_blank(call.arguments[0])) {
      arguments.operands.push_back({ValueId::none, call.parameters[0].name});
    } else {
      add_argument(arguments, call.arguments[i], call.parameters[i].name, i, here);
    }
  }
  std::vector<ValueId> results;
  for (const SlotId slot : call.results) {
    const ValueId value = results.emplace_back(dataflow_.new_value(slot, here));
    if (call.is_view) {
      dataflow_.rename(slot, value);
      if (!arguments.operands.empty()) dataflow_.plan().share(arguments.operands[0].value, value);
    } else {
      dataflow_.write(slot, value);
    }
  }
  bool is_in_place = false;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const SlotId slot = call.arguments[i];
    if (!call.parameters[i].is_changed || slots_.tensor(slot) == nullptr) continue;
    // A kernel that works in place returns its first argument. Any other change is a further
    // result.
    const bool is_returned = i == 0 && results.size() == 1 &&
                             slots_.byte_size(slot) == slots_.byte_size(call.results[0]);
    is_in_place |= is_returned;
    dataflow_.write_in_place(
        slot, is_returned ? results[0] : results.emplace_back(dataflow_.new_value(slot, here)));
  }
  for (std::size_t i = 0; i < call.results.size() && !call.is_view && !is_in_place; ++i)
    dataflow_.plan().fill(call.results[i], results[i], call.is_gathering);
  note_overwritten(arguments);
  return here.add_node(
      {.op = builder_.copy(call.op), .attributes = builder_.copy(arguments.attributes)},
      arguments.operands, results);
}

// Outputs come last, in new slots that are numbered in a row. A view is also a new slot, but it has
// the bytes of a value that would otherwise go unread, or nothing else mentions it.
std::size_t CallReader::infer_output_count(const std::vector<SlotId>& slots) {
  if (mentions_.empty()) mentions_ = count_mentions(method_, slots_);
  std::size_t count = std::min<std::size_t>(slots.size(), 1);
  for (; count < slots.size(); ++count) {
    const SlotId slot = slots[slots.size() - 1 - count];
    const stored::TensorSlot* tensor = slots_.tensor(slot);
    if (slot + 1 != slots[slots.size() - count] || dataflow_.is_written(slot)) break;
    if (tensor == nullptr ? mentions_[slot] == 1 : ProgramFile::is_stored(*tensor)) break;
    const ValueId base = dataflow_.value_behind(slot);
    if (base != ValueId::none && (!dataflow_.has_readers(base) || mentions_[slot] == 1)) break;
  }
  return count;
}

NodeId CallReader::read_delegate(const stored::CallDelegate& call,
                                 std::optional<std::size_t> output_count, GraphDraft& here) {
  const stored::Delegate* delegate = item(method_.delegates(), call.delegate());
  if (delegate == nullptr) fail("it calls delegate {}, which it does not list", call.delegate());
  const std::string_view backend = builder_.copy(bytes_of(delegate->backend()));
  const bool is_only_method = items(file_.program().methods()).size() == 1;
  const std::string partition =
      concat(is_only_method ? "" : concat(bytes_of(method_.name()), '/'), call.delegate());
  const FileRange range =
      file_.payload(*delegate, concat("delegate ", partition, " (", backend, ')'));
  Payload payload;
  const auto fault = builder_.try_or_roll_back(
      [&] { payload = read_payload(backend, {builder_, file_.named_data(), range}); });

  const std::vector<SlotId> slots(items(call.slots()).begin(), items(call.slots()).end());
  if (!output_count && payload.inputs + payload.outputs == slots.size())
    output_count = payload.outputs;
  const bool is_inferred = !output_count || *output_count > slots.size();
  const std::size_t input_count =
      slots.size() - (is_inferred ? infer_output_count(slots) : *output_count);

  Arguments arguments{.attributes = {{keys::kPayloadBytes, std::ssize(range.bytes)}}};
  arguments.attributes.insert(arguments.attributes.end(), payload.attributes.begin(),
                              payload.attributes.end());
  for (const stored::Setting* setting : items(delegate->settings())) {
    arguments.attributes.push_back({builder_.copy(bytes_of(setting->key())),
                                    setting_value(builder_, bytes_of(setting->value()))});
  }
  if (items(call.scratch()).size() > 0) {
    arguments.attributes.push_back(
        {"planned_scratch_bytes", list_of(builder_, *call.scratch(), [](const stored::Scratch* s) {
           return static_cast<std::int64_t>(s->size());
         })});
  }
  if (!payload.is_whole) arguments.attributes.push_back({"payload", opaque_bytes(builder_, range)});
  for (std::size_t i = 0; i < input_count; ++i) add_argument(arguments, slots[i], {}, i, here);
  std::vector<ValueId> results;
  for (const SlotId slot : std::span(slots).subspan(input_count)) {
    dataflow_.write(slot, results.emplace_back(dataflow_.new_value(slot, here)));
    dataflow_.plan().fill(slot, results.back());
  }
  note_overwritten(arguments);
  Node node{.op = backend,
            .kind = Node::Kind::delegate_call,
            .attributes = builder_.copy(arguments.attributes),
            .placement = builder_.copy_one(Placement{backend, builder_.copy(partition)}).data()};
  builder_.extend(node.metadata, keys::kPayloadOffset, static_cast<std::int64_t>(range.offset));
  if (is_inferred) builder_.extend(node.metadata, keys::kOutputsInferred, true);
  const NodeId id = here.add_node(node, arguments.operands, results);
  for (const GraphId graph : payload.graphs) {
    builder_[graph].parent = id;
    builder_.attach(graph == payload.graphs.front() ? "payload" : builder_[graph].name, graph);
  }
  if (!payload.is_whole && payload.attributes.empty()) file_.add_opaque_call(id);
  if (fault) builder_.warn(concat("its payload is not shown: ", *fault), id);
  return id;
}

}  // namespace irlens::executorch
