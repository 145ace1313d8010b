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

std::map<EValueId, std::size_t> count_references(const fb::ExecutionPlan& method,
                                                 const EValueTable& evalues) {
  std::map<EValueId, std::size_t> references;
  const auto count = [&](const auto* list) {
    for (const EValueId evalue : items(list)) {
      for (const EValueId member : evalues.members(evalue)) ++references[member];
    }
  };
  count(method.outputs());
  for (const fb::Chain* chain : items(method.chains())) {
    for (const fb::Instruction* instruction : items(chain->instructions())) {
      if (const auto* call = instruction->instr_args_as_KernelCall()) count(call->args());
      if (const auto* call = instruction->instr_args_as_DelegateCall()) count(call->args());
      if (const auto* move = instruction->instr_args_as_MoveCall()) ++references[move->move_from()];
      if (const auto* jump = instruction->instr_args_as_JumpFalseCall())
        ++references[jump->cond_value_index()];
    }
  }
  return references;
}

}  // namespace

CallReader::CallReader(Builder& builder, ProgramFile& file, const fb::ExecutionPlan& method,
                       const EValueTable& evalues, Dataflow& dataflow)
    : builder_(builder), file_(file), method_(method), evalues_(evalues), dataflow_(dataflow) {}

// Tensors and computed numbers are operands. All else is an attribute.
void CallReader::add_argument(Arguments& arguments, EValueId evalue, std::string_view name,
                              std::size_t position, GraphDraft& graph) {
  const std::vector<EValueId> members = evalues_.members(evalue);
  if (evalues_.tensor(evalue) != nullptr || evalues_.is_tensor_list(evalue) ||
      dataflow_.is_written(evalue)) {
    for (const EValueId member : members) {
      arguments.operands.push_back(
          {member < 0 ? ValueId::none : dataflow_.read(member, graph), name});
    }
    return;
  }
  if (name.empty()) name = builder_.copy(concat("arg", position));
  AttributeValue value = evalues_.literal(evalue);
  if (const auto* code = value.as<std::int64_t>();
      code != nullptr && name.ends_with("dtype") && *code >= 0 && *code <= INT8_MAX) {
    const ElementType element =
        static_type(builder_, static_cast<std::int8_t>(*code), nullptr).element;
    if (element != ElementType::unknown) value = Verbatim{to_string(element)};
  }
  if (std::ranges::any_of(members, [&](EValueId member) { return dataflow_.is_written(member); })) {
    value = list_of(builder_, members, [&](EValueId member) -> AttributeValue {
      const ValueId computed = dataflow_.read(member, graph);
      if (computed == ValueId::none) return evalues_.literal(member);
      arguments.operands.push_back({computed, name});
      return Verbatim{builder_[computed].name};
    });
  }
  arguments.attributes.push_back({name, value});
}

// Notes where the memory plan puts a result on top of an operand, which breaks most kernels.
void CallReader::note_overwritten(Arguments& arguments) {
  for (std::int64_t position = 0; const Operand& operand : arguments.operands) {
    if (dataflow_.plan().is_overwritten(operand.value))
      arguments.attributes.push_back({"overwrites_operand", position});
    ++position;
  }
}

NodeId CallReader::read_kernel(const fb::KernelCall& stored_call, GraphDraft& graph) {
  const KernelCall call(method_, evalues_, stored_call);
  Arguments arguments;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    // A scan starts by copying into fresh bytes, and what those held before is no operand.
    if (i == 0 && call.op == "aten::copy_" && dataflow_.is_uninitialized(call.arguments[0])) {
      arguments.operands.push_back({ValueId::none, call.parameters[0].name});
    } else {
      add_argument(arguments, call.arguments[i], call.parameters[i].name, i, graph);
    }
  }
  std::vector<ValueId> results;
  for (const EValueId evalue : call.results) {
    const ValueId value = results.emplace_back(dataflow_.new_value(evalue, graph));
    if (call.is_view) {
      dataflow_.rename(evalue, value);
      if (!arguments.operands.empty()) dataflow_.plan().share(arguments.operands[0].value, value);
    } else {
      dataflow_.write(evalue, value);
    }
  }
  bool is_in_place = false;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const EValueId evalue = call.arguments[i];
    if (!call.parameters[i].is_changed || evalues_.tensor(evalue) == nullptr) continue;
    // A kernel that works in place returns its first argument. Any other change is a further
    // result.
    const bool is_returned = i == 0 && results.size() == 1 &&
                             evalues_.byte_size(evalue) == evalues_.byte_size(call.results[0]);
    is_in_place |= is_returned;
    dataflow_.write_in_place(
        evalue,
        is_returned ? results[0] : results.emplace_back(dataflow_.new_value(evalue, graph)));
  }
  for (std::size_t i = 0; i < call.results.size() && !call.is_view && !is_in_place; ++i)
    dataflow_.plan().fill(call.results[i], results[i], call.is_copy_index);
  note_overwritten(arguments);
  return graph.add_node(
      {.op = builder_.copy(call.op), .attributes = builder_.copy(arguments.attributes)},
      arguments.operands, results);
}

// Guesses how many of a delegate call's arguments are outputs. Outputs come last, in unwritten
// EValues with consecutive indices. An input that is a view is unwritten too, but it has the bytes
// of a value that nothing else reads, or no other instruction refers to it.
std::size_t CallReader::infer_output_count(const std::vector<EValueId>& evalues) {
  if (reference_counts_.empty()) reference_counts_ = count_references(method_, evalues_);
  std::size_t count = std::min<std::size_t>(evalues.size(), 1);
  for (; count < evalues.size(); ++count) {
    const EValueId evalue = evalues[evalues.size() - 1 - count];
    const fb::Tensor* tensor = evalues_.tensor(evalue);
    if (evalue + 1 != evalues[evalues.size() - count] || dataflow_.is_written(evalue)) break;
    if (tensor == nullptr ? reference_counts_[evalue] == 1 : ProgramFile::is_stored(*tensor)) break;
    const ValueId base = dataflow_.value_in_same_bytes(evalue);
    if (base != ValueId::none && (!dataflow_.has_readers(base) || reference_counts_[evalue] == 1))
      break;
  }
  return count;
}

NodeId CallReader::read_delegate(const fb::DelegateCall& call,
                                 std::optional<std::size_t> output_count, GraphDraft& graph) {
  const fb::BackendDelegate* delegate = item(method_.delegates(), call.delegate_index());
  if (delegate == nullptr)
    fail("it calls delegate {}, which it does not list", call.delegate_index());
  const std::string_view backend = builder_.copy(bytes_of(delegate->id()));
  const bool is_only_method = items(file_.program().execution_plan()).size() == 1;
  const std::string partition =
      concat(is_only_method ? "" : concat(bytes_of(method_.name()), '/'), call.delegate_index());
  const FileRange range =
      file_.payload(*delegate, concat("delegate ", partition, " (", backend, ')'));
  Payload payload;
  const auto fault = builder_.try_or_roll_back(
      [&] { payload = read_payload(backend, {builder_, file_.named_data(), range}); });

  const std::vector<EValueId> evalues(items(call.args()).begin(), items(call.args()).end());
  if (!output_count && payload.inputs + payload.outputs == evalues.size())
    output_count = payload.outputs;
  const bool is_inferred = !output_count || *output_count > evalues.size();
  const std::size_t input_count =
      evalues.size() - (is_inferred ? infer_output_count(evalues) : *output_count);

  Arguments arguments{.attributes = {{keys::kPayloadBytes, std::ssize(range.bytes)}}};
  arguments.attributes.insert(arguments.attributes.end(), payload.attributes.begin(),
                              payload.attributes.end());
  for (const fb::CompileSpec* spec : items(delegate->compile_specs())) {
    arguments.attributes.push_back({builder_.copy(bytes_of(spec->key())),
                                    compile_spec_value(builder_, bytes_of(spec->value()))});
  }
  if (items(call.scratch()).size() > 0) {
    arguments.attributes.push_back(
        {"planned_scratch_bytes",
         list_of(builder_, *call.scratch(), [](const fb::DelegateScratch* s) {
           return static_cast<std::int64_t>(s->size());
         })});
  }
  if (!payload.is_fully_read)
    arguments.attributes.push_back({"payload", opaque_bytes(builder_, range)});
  for (std::size_t i = 0; i < input_count; ++i) add_argument(arguments, evalues[i], {}, i, graph);
  std::vector<ValueId> results;
  for (const EValueId evalue : std::span(evalues).subspan(input_count)) {
    dataflow_.write(evalue, results.emplace_back(dataflow_.new_value(evalue, graph)));
    dataflow_.plan().fill(evalue, results.back());
  }
  note_overwritten(arguments);
  Node node{.op = backend,
            .kind = Node::Kind::delegate_call,
            .attributes = builder_.copy(arguments.attributes),
            .placement = builder_.copy_one(Placement{backend, builder_.copy(partition)}).data()};
  builder_.extend(node.metadata, keys::kPayloadOffset, static_cast<std::int64_t>(range.offset));
  if (is_inferred) builder_.extend(node.metadata, keys::kOutputsInferred, true);
  const NodeId id = graph.add_node(node, arguments.operands, results);
  for (const GraphId inner : payload.graphs) {
    builder_[inner].parent = id;
    builder_.attach(inner == payload.graphs.front() ? "payload" : builder_[inner].name, inner);
  }
  if (!payload.is_fully_read && payload.attributes.empty()) file_.add_opaque_call(id);
  if (fault) builder_.warn(concat("its payload is not shown: ", *fault), id);
  return id;
}

}  // namespace irlens::executorch
