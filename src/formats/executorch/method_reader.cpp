#include "formats/executorch/method_reader.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/executorch/call_reader.h"
#include "model/metadata_keys.h"

namespace irlens::executorch {
namespace {

// Turns jumps back into the branches and loops that they were emitted from.
class MethodReader {
 public:
  MethodReader(Builder& builder, ProgramFile& file, const fb::ExecutionPlan& method,
               const std::map<std::size_t, std::size_t>& output_counts);
  std::vector<NodeId> read() &&;

 private:
  struct Span {
    std::size_t begin;
    std::size_t end;
  };

  const fb::Instruction& at(std::size_t index) const {
    return *chain_->instructions()->Get(static_cast<std::uint32_t>(index));
  }
  std::optional<std::size_t> target_within(std::size_t index, Span span) const;
  bool always_jumps(std::size_t index) const;
  std::vector<EValueId> carried_by(Span body) const;
  TraceId trace_of(std::size_t index);
  void read_call(std::size_t index, GraphDraft& graph);
  GraphDraft& add_subgraph(Dataflow::ControlFlow& control, std::string_view name, Graph::Role role,
                           Span span);
  std::size_t read_branch(Span rest, std::size_t target, GraphDraft& graph, unsigned depth);
  bool overwrites_captures(NodeId loop, GraphId body);
  void read_loop(Span body, GraphDraft& graph, unsigned depth);
  void read_span(Span span, GraphDraft& graph, unsigned depth);
  void read_chain(const fb::Chain& chain);
  void read_input(EValueId evalue);
  void describe_method();

  Builder& builder_;
  const fb::ExecutionPlan& method_;
  const std::map<std::size_t, std::size_t>& output_counts_;
  GraphDraft graph_;
  EValueTable evalues_;
  Dataflow dataflow_;
  CallReader calls_;
  const fb::Chain* chain_ = nullptr;
  std::size_t first_of_chain_ = 0;
  std::map<std::size_t, std::set<std::size_t>> jumps_back_;  // By target.
  std::vector<NodeId> nodes_;
};

MethodReader::MethodReader(Builder& builder, ProgramFile& file, const fb::ExecutionPlan& method,
                           const std::map<std::size_t, std::size_t>& output_counts)
    : builder_(builder),
      method_(method),
      output_counts_(output_counts),
      graph_(builder, bytes_of(method.name())),
      evalues_(builder, method),
      dataflow_(builder, file, evalues_, graph_),
      calls_(builder, file, method, evalues_, dataflow_) {}

std::optional<std::size_t> MethodReader::target_within(std::size_t index, Span span) const {
  const fb::JumpFalseCall* jump = at(index).instr_args_as_JumpFalseCall();
  if (jump == nullptr) return std::nullopt;
  const auto target = static_cast<std::size_t>(jump->destination_instruction());
  return target >= span.begin && target <= span.end ? std::optional(target) : std::nullopt;
}

bool MethodReader::always_jumps(std::size_t index) const {
  const EValueId condition = at(index).instr_args_as_JumpFalseCall()->cond_value_index();
  const fb::Bool* flag = evalues_[condition].val_as_Bool();
  return flag != nullptr && !flag->bool_val() && !dataflow_.is_written(condition);
}

// The loop-carried EValues: those that the body reads before it writes them, in the order of the
// writes.
std::vector<EValueId> MethodReader::carried_by(Span body) const {
  std::set<EValueId> read_first;
  std::set<EValueId> written;
  std::vector<EValueId> carried;
  const auto write = [&](EValueId evalue) {
    if (written.insert(evalue).second && read_first.contains(evalue)) carried.push_back(evalue);
  };
  for (std::size_t index = body.begin; index < body.end; ++index) {
    if (const auto* move = at(index).instr_args_as_MoveCall()) {
      read_first.insert(move->move_from());
      write(move->move_to());
    }
    const auto* stored_call = at(index).instr_args_as_KernelCall();
    if (stored_call == nullptr) continue;
    const KernelCall call(method_, evalues_, *stored_call);
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      for (const EValueId evalue : evalues_.members(call.arguments[i])) read_first.insert(evalue);
      if (call.parameters[i].is_changed) write(call.arguments[i]);
    }
    std::ranges::for_each(call.results, write);
  }
  return carried;
}

TraceId MethodReader::trace_of(std::size_t index) {
  if (items(chain_->stacktrace()).size() != items(chain_->instructions()).size())
    return TraceId::none;
  std::vector<Frame> frames;
  for (const fb::Frame* frame :
       items(item(chain_->stacktrace(), static_cast<std::int64_t>(index))->items())) {
    frames.push_back({builder_.copy(bytes_of(frame->filename())),
                      static_cast<std::uint32_t>(frame->lineno()),
                      builder_.copy(bytes_of(frame->name())),
                      builder_.copy(trimmed(bytes_of(frame->context())))});
  }
  return frames.empty() ? TraceId::none : builder_.add(builder_.copy(frames));
}

void MethodReader::read_call(std::size_t index, GraphDraft& graph) {
  const std::size_t number = first_of_chain_ + index;
  NodeId& node = nodes_[number];
  if (const auto* kernel = at(index).instr_args_as_KernelCall()) {
    node = calls_.read_kernel(*kernel, graph);
  } else if (const auto* delegate = at(index).instr_args_as_DelegateCall()) {
    const auto count = output_counts_.find(number);
    node = calls_.read_delegate(
        *delegate, count == output_counts_.end() ? std::nullopt : std::optional(count->second),
        graph);
  } else {
    if (const auto* move = at(index).instr_args_as_MoveCall()) {
      dataflow_.write(move->move_to(), dataflow_.require(move->move_from(), graph));
    } else if (at(index).instr_args_type() != fb::InstructionArguments::FreeCall) {
      builder_.warn_incomplete(
          concat("instruction ", number, " is not understood, so edges may be wrong"));
    }
    return;
  }
  const TraceId trace = trace_of(index);
  builder_[node].trace = trace;
  builder_.extend(builder_[node].metadata, keys::kInstruction, static_cast<std::int64_t>(number));
}

GraphDraft& MethodReader::add_subgraph(Dataflow::ControlFlow& control, std::string_view name,
                                       Graph::Role role, Span span) {
  GraphDraft& side = control.sides.emplace_back(
      builder_, concat("from instruction ", first_of_chain_ + span.begin), role, control.node);
  builder_.attach(name, side.id());
  return side;
}

// A branch is a conditional jump past the true side, which ends with a jump past the false side.
// Returns the index of the instruction after both.
std::size_t MethodReader::read_branch(Span rest, std::size_t target, GraphDraft& graph,
                                      unsigned depth) {
  const ValueId condition =
      dataflow_.require(at(rest.begin).instr_args_as_JumpFalseCall()->cond_value_index(), graph);
  Span first{rest.begin + 1, target};
  Span second{target, target};
  if (const auto end =
          first.end > first.begin ? target_within(target - 1, {target, rest.end}) : std::nullopt;
      end && always_jumps(target - 1)) {
    --first.end;
    second.end = *end;
  }
  const NodeId node = graph.add_node({.op = "cond", .is_implied = true}, {{condition, "pred"}}, {});
  Dataflow::ControlFlow& control = dataflow_.add_control_flow(node, graph);
  std::vector<Dataflow::Changes> changes;
  for (const auto& [name, span] :
       {std::pair("true_branch", first), std::pair("false_branch", second)}) {
    const std::size_t mark = dataflow_.mark();
    read_span(span, add_subgraph(control, name, Graph::Role::branch, span), depth + 1);
    changes.push_back(dataflow_.undo_to(mark));
  }
  dataflow_.merge(control, changes);
  return second.end;
}

// Whether the body overwrites a value that it reads from outside, and would need in the next
// iteration.
bool MethodReader::overwrites_captures(NodeId loop, GraphId body) {
  return std::ranges::any_of(builder_.model().nodes().subspan(row(loop) + 1),
                             [&](const Node& node) {
                               return std::ranges::any_of(node.inputs, [&](const Operand& operand) {
                                 return dataflow_.plan().is_overwritten(operand.value) &&
                                        builder_[operand.value].graph < body;
                               });
                             });
}

// The body's first output says whether it is done. Then come the EValues that it carries.
void MethodReader::read_loop(Span body, GraphDraft& graph, unsigned depth) {
  const std::vector<EValueId> carried = carried_by(body);
  std::vector<Operand> starts;
  starts.reserve(carried.size());
  for (const EValueId evalue : carried) starts.push_back({dataflow_.require(evalue, graph)});
  const NodeId node = graph.add_node({.op = "loop", .is_implied = true}, starts, {});
  Dataflow::ControlFlow& control = dataflow_.add_control_flow(node, graph);
  GraphDraft& inside = add_subgraph(control, "body", Graph::Role::body, body);

  const std::size_t mark = dataflow_.mark();
  for (auto start = starts.begin(); const EValueId evalue : carried) {
    const ValueId input = dataflow_.new_input(evalue, inside);
    dataflow_.write(evalue, input);
    dataflow_.plan().share((start++)->value, input);
  }
  read_span(body, inside, depth + 1);
  if (overwrites_captures(node, inside.id()))
    builder_.extend(builder_[node].attributes, "overwrites_captures", true);
  inside.add_output(
      dataflow_.require(at(body.end).instr_args_as_JumpFalseCall()->cond_value_index(), inside));
  dataflow_.merge(control, {dataflow_.undo_to(mark)});
  for (const EValueId evalue : carried) dataflow_.read(evalue, graph);
}

void MethodReader::read_span(Span span, GraphDraft& graph, unsigned depth) {
  if (depth > kMaxNesting) fail("its control flow nests more than {} deep", kMaxNesting);
  for (std::size_t index = span.begin; index < span.end;) {
    const auto jumps = jumps_back_.find(index);
    if (jumps != jumps_back_.end() && *jumps->second.begin() < span.end) {
      const std::size_t last = *std::prev(jumps->second.lower_bound(span.end));
      read_loop({index, last}, graph, depth);
      index = last + 1;
    } else if (const auto target = target_within(index, {index + 1, span.end})) {
      index = read_branch({index, span.end}, *target, graph, depth);
    } else {
      read_call(index++, graph);
    }
  }
}

void MethodReader::read_chain(const fb::Chain& chain) {
  chain_ = &chain;
  first_of_chain_ = nodes_.size();
  const std::size_t count = items(chain.instructions()).size();
  nodes_.resize(first_of_chain_ + count, NodeId::none);
  jumps_back_.clear();
  for (std::size_t index = 0; index < count; ++index) {
    if (const auto target = target_within(index, {0, index})) jumps_back_[*target].insert(index);
  }
  read_span({0, count}, graph_, 0);
}

// The runtime accepts only the stored value for an input that is no tensor.
void MethodReader::read_input(EValueId evalue) {
  const ValueId value = dataflow_.new_input(evalue, graph_);
  dataflow_.write(evalue, value);
  dataflow_.plan().fill(evalue, value);
  if (evalues_.tensor(evalue) == nullptr)
    builder_.extend(builder_[value].metadata, "value", evalues_.literal(evalue));
}

void MethodReader::describe_method() {
  // Arena 0 is a placeholder.
  std::vector<std::int64_t> arenas(items(method_.non_const_buffer_sizes()).begin(),
                                   items(method_.non_const_buffer_sizes()).end());
  if (!arenas.empty()) arenas.erase(arenas.begin());
  const List kernels =
      list_of(builder_, items(method_.operators()),
              [&](const fb::Operator* kernel) { return builder_.copy(kernel_name(*kernel)); });
  builder_[graph_.id()].metadata = builder_.copy(std::vector<Attribute>{
      {keys::kArenas, integer_list(builder_, arenas)}, {keys::kKernels, kernels}});
}

std::vector<NodeId> MethodReader::read() && {
  const auto for_each_port = [&](const auto* ports, auto visit) {
    for (const EValueId port : items(ports)) {
      for (const EValueId evalue :
           evalues_.is_tensor_list(port) ? evalues_.members(port) : std::vector{port})
        visit(evalue);
    }
  };
  for_each_port(method_.inputs(), [&](EValueId evalue) { read_input(evalue); });
  for (const fb::Chain* chain : items(method_.chains())) read_chain(*chain);
  for_each_port(method_.outputs(),
                [&](EValueId evalue) { graph_.add_output(dataflow_.require(evalue, graph_)); });
  dataflow_.finish();
  graph_.finish();
  describe_method();
  return std::move(nodes_);
}

}  // namespace

std::vector<NodeId> read_method(Builder& builder, ProgramFile& file,
                                const fb::ExecutionPlan& method,
                                const std::map<std::size_t, std::size_t>& output_counts) {
  return MethodReader(builder, file, method, output_counts).read();
}

}  // namespace irlens::executorch
