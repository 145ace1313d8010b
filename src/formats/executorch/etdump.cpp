#include "formats/executorch/etdump.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "etdump_generated.h"
#include "formats/executorch/tensors.h"
#include "model/metadata_keys.h"

namespace irlens::executorch {
namespace {

// The buffer's size comes first.
constexpr std::size_t kSizePrefix = 4;

struct UnjoinedRun {
  LoggedRun run;
  std::vector<std::pair<std::int64_t, std::string_view>> instructions;  // With each kernel's name.
  bool is_whole = false;
};

void add_tensors(std::vector<LoggedTensor>& to, const etd::Value& value) {
  const auto add = [&](const etd::Tensor* tensor) {
    LoggedTensor& logged = to.emplace_back();
    if (tensor == nullptr) return;
    logged = {scalar_type(tensor->scalar_type()), {}, {}, tensor->offset()};
    for (const std::int64_t size : items(tensor->sizes())) logged.sizes.push_back(size);
    for (const std::int64_t stride : items(tensor->strides())) logged.strides.push_back(stride);
  };
  if (value.tensor_list() == nullptr) return add(value.tensor());
  for (const etd::Tensor* tensor : items(value.tensor_list()->tensors())) add(tensor);
}

// The event of an instruction is written last, after its values and the events inside it.
UnjoinedRun read_run(const etd::RunData& data) {
  constexpr std::string_view kKernelPrefix = "native_call_";
  UnjoinedRun found;
  LoggedCall next;
  std::string_view kernel;
  for (const etd::Event* event : items(data.events())) {
    if (const etd::DebugEvent* debug = event->debug_event();
        debug != nullptr && debug->debug_entry() != nullptr &&
        debug->delegate_debug_id_int() == -1 && debug->delegate_debug_id_str() == nullptr) {
      const etd::Bool* is_output = debug->debug_entry()->output();
      add_tensors(is_output != nullptr && is_output->bool_val() ? found.run.outputs : next.tensors,
                  *debug->debug_entry());
    }
    const etd::ProfileEvent* timed = event->profile_event();
    if (timed == nullptr) continue;
    const std::string_view name = bytes_of(timed->name());
    // A 32-bit counter of cycles wraps around.
    const std::uint64_t ticks =
        timed->end_time() >= timed->start_time()
            ? timed->end_time() - timed->start_time()
            : static_cast<std::uint32_t>(timed->end_time() - timed->start_time());
    if (name.starts_with(kKernelPrefix)) {
      kernel = name.substr(kKernelPrefix.size());
    } else if (name == "Method::execute") {
      found.run.ticks = ticks;
      found.is_whole = true;
    } else if (name == "OPERATOR_CALL" || name == "DELEGATE_CALL") {
      next.ticks = ticks;
      found.run.calls.push_back(std::exchange(next, {}));
      found.instructions.emplace_back(timed->instruction_id(),
                                      name == "DELEGATE_CALL" ? name : kernel);
      kernel = {};
    }
  }
  return found;
}

class MethodInstructions {
 public:
  MethodInstructions(const Model& program, GraphId graph) : program_(program), method_(graph) {
    add(graph);
  }

  // Gives the calls their nodes if the run is one of this method.
  bool join(UnjoinedRun& found) const {
    std::set<NodeId> seen;
    for (std::size_t i = 0; i < found.instructions.size(); ++i) {
      const auto [number, kernel] = found.instructions[i];
      const auto node = nodes_.find(number);
      found.run.calls[i].node = node == nodes_.end() ? NodeId::none : node->second;
      if (node == nodes_.end()) {
        // The bookkeeping of loops has no nodes.
        if (!has_control_flow_) return false;
        continue;
      }
      const Node& own = program_[node->second];
      seen.insert(node->second);
      const bool is_call = own.kind == Node::Kind::delegate_call;
      if (is_call != (kernel == "DELEGATE_CALL") ||
          (!is_call && own.subgraphs.empty() && !own.op.ends_with(kernel)))
        return false;
    }
    found.run.method = method_;
    return std::ranges::all_of(nodes_, [&](const auto& entry) {
      const Node& node = program_[entry.second];
      return seen.contains(entry.second) || node.graph != method_ || node.is_implied ||
             has_control_flow_;
    });
  }

 private:
  void add(GraphId graph) {
    for (const NodeId id : program_[graph].nodes) {
      const Node& node = program_[id];
      if (const auto* number = find<std::int64_t>(node.metadata, keys::kInstruction))
        nodes_.emplace(*number, id);
      if (node.kind == Node::Kind::delegate_call) continue;
      for (const Subgraph& inner : node.subgraphs) {
        has_control_flow_ = true;
        add(inner.graph);
      }
    }
  }

  const Model& program_;
  GraphId method_;
  std::map<std::int64_t, NodeId> nodes_;
  bool has_control_flow_ = false;
};

}  // namespace

bool is_etdump(std::string_view bytes) {
  return has_magic(bytes, kSizePrefix + kFileIdentifierAt, "ED00");
}

std::vector<LoggedRun> read_etdump(const Model& program, std::string_view bytes) {
  const std::uint64_t size = kSizePrefix + std::uint64_t{number_at<std::uint32_t>(bytes, 0)};
  if (size > bytes.size()) fail("this ETDump is cut off, at {} of {} bytes", bytes.size(), size);
  if (!verifier_for(bytes.substr(0, size)).VerifySizePrefixedBuffer<etd::ETDump>(nullptr))
    fail("this ETDump is damaged");
  std::vector<MethodInstructions> methods;
  for (const GraphId id : program.entry_graphs()) methods.emplace_back(program, id);
  std::vector<LoggedRun> runs;
  bool has_calls = false;
  for (const etd::RunData* data :
       items(flatbuffers::GetSizePrefixedRoot<etd::ETDump>(bytes.data())->run_data())) {
    UnjoinedRun found = read_run(*data);
    if (!found.is_whole || found.instructions.empty()) continue;
    has_calls = true;
    const auto fits = [&](const MethodInstructions& method) { return method.join(found); };
    if (std::ranges::count_if(methods, fits) > 1)
      fail(
          "an ETDump does not name its method, and several have these instructions; choose one "
          "with --graph");
    if (std::ranges::any_of(methods, fits)) runs.push_back(std::move(found.run));
  }
  if (!has_calls)
    fail("this ETDump has no run with events of operators; execute the method before you write it");
  if (runs.empty()) fail("it is of another program or method: its instructions are not this one's");
  return runs;
}

}  // namespace irlens::executorch
