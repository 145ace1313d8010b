// The trace that ONNX Runtime writes with `enable_profiling`. Its kernels are the nodes of the
// graph after optimization, of which many keep their names.

#include <algorithm>
#include <map>
#include <set>

#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "dialects/operators.h"
#include "formats/support/text.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "profiles/profilers.h"
#include "profiles/trace_events.h"

namespace irlens {
namespace {

constexpr std::string_view kKernelSuffix = "_kernel_time";
constexpr std::string_view kCpuProvider = "CPUExecutionProvider";
constexpr std::string_view kOptimizedAdvice =
    "save the graph that ran with optimized_model_filepath, and open that with --from this one";

struct OrtKernel {
  std::string_view name;
  std::string_view op;
  const Json* arguments = nullptr;
  double start = 0;
  double end = 0;
  std::int64_t thread = 0;
  bool is_counted = true;
};

bool runs_subgraphs(std::string_view op) {
  return op == "If" || op == "Loop" || op == "Scan" || op.ends_with("Search") || op == "Sampling";
}

bool names_a_product(std::string_view op) {
  return std::ranges::any_of(
      std::array{"Conv", "MatMul", "Gemm", "Attention"},
      [&](std::string_view part) { return op.find(part) != std::string_view::npos; });
}

// `{"float": [1, 3]}`
std::optional<Profile::RecordedType> recorded_type(const Json& entry) {
  const auto members = as_object(entry, "a type");
  if (members.size() != 1) return std::nullopt;
  const std::string_view name = as_string(members[0].name, "a type");
  Profile::RecordedType type{element_type_named(name == "float"    ? "float32"
                                                : name == "double" ? "float64"
                                                                   : name)
                                 .value_or(ElementType::unknown)};
  for (const Json& size : as_array(members[0].value, "a shape"))
    type.dims.push_back(static_cast<std::int64_t>(as_unsigned(size, "a size")));
  return type;
}

class OrtProfileReader {
 public:
  OrtProfileReader(Profile& profile, const Model& model)
      : profile_(profile), model_(model), operators_(model) {}
  void read(const Json& root);

 private:
  void read_events(const Json& root);
  void name_unnamed_nodes();
  NodeId node_of(const OrtKernel& kernel, NodeId outer) const;
  void charge_kernels();
  void record_types(const OrtKernel& kernel, const Node& node, bool is_as_run);
  void require_same_model() const;

  Profile& profile_;
  const Model& model_;
  const Operators operators_;
  std::vector<OrtKernel> kernels_;
  std::size_t runs_ = 0;
  std::multimap<std::string_view, NodeId> nodes_;
  std::vector<std::pair<const OrtKernel*, NodeId>> joined_;
  std::map<std::string_view, const OrtKernel*> unjoined_;
};

void OrtProfileReader::read_events(const Json& root) {
  std::vector<OrtKernel> runs;
  for (const Json& event : trace_events(root)) {
    std::string_view name = string_member(event, "name");
    const bool is_kernel = name.ends_with(kKernelSuffix) && string_member(event, "cat") == "Node";
    if (!is_kernel && name != "model_run") continue;
    if (is_kernel) name.remove_suffix(kKernelSuffix.size());
    const Json* arguments = is_kernel ? &required(event, "args") : nullptr;
    const double start = event_milliseconds(event, "ts");
    const Json* thread = member(event, "tid");
    (is_kernel ? kernels_ : runs)
        .push_back({name, is_kernel ? string_member(*arguments, "op_name") : "", arguments, start,
                    start + event_milliseconds(event, "dur"),
                    thread != nullptr && thread->IsInt64() ? thread->GetInt64() : 0});
  }
  if (kernels_.empty()) fail("it has no kernel; run the session before end_profiling()");
  std::ranges::sort(runs, {}, &OrtKernel::start);
  runs_ = runs.size();
  if (runs.empty()) return;
  const double last_end = std::ranges::max(runs, {}, &OrtKernel::end).end;
  const bool are_concurrent = runs_ > 1 && runs[1].start < runs[0].end;
  // Kernels after the last whole run are left when the profiler reaches its limit of events.
  for (OrtKernel& kernel : kernels_) {
    const bool is_in_first = are_concurrent
                                 ? kernel.start <= runs[0].end && kernel.thread == runs[0].thread
                                 : runs_ > 1 && kernel.start < runs[1].start;
    kernel.is_counted = !is_in_first && kernel.start <= last_end;
  }
  double whole = 0;
  for (const OrtKernel& run : std::span(runs).last(counted_runs(runs_)))
    whole += run.end - run.start;
  profile_.whole_run = whole;
}

// A node without a name is called `Conv_3`, by its place in the file that the session was given. A
// file that ONNX Runtime saved has lost those places, but has its nodes in the order that they run.
void OrtProfileReader::name_unnamed_nodes() {
  std::vector<NodeId> places;
  std::map<std::string_view, std::vector<NodeId>> unnamed;
  for (const NodeId id : model_[model_.main_graph()].nodes) {
    if (model_[id].kind != Node::Kind::constant) places.push_back(id);
    if (model_[id].name.empty()) unnamed[model_[id].op].push_back(id);
  }
  std::map<std::string_view, std::vector<std::string_view>> in_order;
  std::map<std::string_view, NodeId> by_place;
  std::set<std::string_view> seen;
  bool do_places_fit = true;
  for (const OrtKernel& kernel : kernels_) {
    const std::string_view index = string_member(*kernel.arguments, "node_index");
    if (!seen.insert(kernel.name).second || nodes_.contains(kernel.name) ||
        kernel.name != concat(kernel.op, '_', index))
      continue;
    in_order[kernel.op].push_back(kernel.name);
    const std::size_t place = parse_number<std::size_t>(index).value_or(SIZE_MAX);
    const bool is_there = place < places.size() && model_[places[place]].op == kernel.op &&
                          model_[places[place]].name.empty();
    if (is_there) by_place[kernel.name] = places[place];
    do_places_fit = do_places_fit && is_there;
  }
  const bool does_order_fit =
      seen.size() == places.size() && std::ranges::all_of(in_order, [&](const auto& entry) {
        return entry.second.size() == unnamed[entry.first].size();
      });
  if (do_places_fit || !does_order_fit) return nodes_.insert(by_place.begin(), by_place.end());
  for (const auto& [op, names] : in_order) {
    for (std::size_t i = 0; i < names.size(); ++i) nodes_.emplace(names[i], unnamed[op][i]);
  }
}

// Subgraphs may repeat names. If two branches of one node do, the time stays with that node.
NodeId OrtProfileReader::node_of(const OrtKernel& kernel, NodeId outer) const {
  NodeId found = NodeId::none;
  const auto [first, end] = nodes_.equal_range(kernel.name);
  for (auto entry = first; entry != end; ++entry) {
    if (model_[model_[entry->second].graph].parent != outer) continue;
    if (found != NodeId::none) return NodeId::none;
    found = entry->second;
  }
  return found;
}

void OrtProfileReader::charge_kernels() {
  // An event is written when it ends, so of two that start together the later one is the outer.
  std::ranges::reverse(kernels_);
  std::ranges::stable_sort(kernels_, {}, [](const OrtKernel& kernel) {
    return std::tuple(kernel.thread, kernel.start, -kernel.end);
  });
  struct Open {
    const OrtKernel* kernel;
    NodeId node;
  };
  std::vector<Open> open;
  const auto charge = [&](const Open& to, double time) {
    if (to.node != NodeId::none) return profile_.add(to.node, time);
    profile_.unassigned[concat(to.kernel->op, ", not in this file")] += time;
  };
  constexpr double kRounding = 0.0015;
  for (const OrtKernel& kernel : kernels_) {
    if (!kernel.is_counted) continue;
    while (!open.empty() && (open.back().kernel->thread != kernel.thread ||
                             kernel.start >= open.back().kernel->end ||
                             kernel.end > open.back().kernel->end + kRounding))
      open.pop_back();
    const Open own{&kernel, node_of(kernel, open.empty() ? NodeId::none : open.back().node)};
    if (own.node != NodeId::none) {
      joined_.emplace_back(&kernel, own.node);
      profile_.providers[own.node] = string_member(*kernel.arguments, "provider");
    } else {
      unjoined_.emplace(kernel.name, &kernel);
    }
    if (own.node == NodeId::none && !open.empty() && nodes_.contains(kernel.name)) continue;
    charge(own, kernel.end - kernel.start);
    if (!open.empty()) charge(open.back(), kernel.start - kernel.end);
    if (runs_subgraphs(kernel.op)) open.push_back(own);
  }
  for (std::optional<double>& time : profile_.nodes) {
    if (time) time = std::max(*time, 0.0);
  }
}

void OrtProfileReader::record_types(const OrtKernel& kernel, const Node& node, bool is_as_run) {
  const auto record = [&](ValueId id, const Json& entry) {
    const std::optional<Profile::RecordedType> type = recorded_type(entry);
    if (id == ValueId::none || !type) return;
    const auto [known, is_new] = profile_.types.try_emplace(id, type);
    if (known->second != type) known->second.reset();
  };
  // The optimizer moves transpositions through other nodes, which keep their names.
  const bool keeps_shapes = is_as_run || does_the_work(operators_.kind(node));
  const auto inputs = array_member(*kernel.arguments, "input_type_shape");
  // Weights that were packed in advance are missing from that list.
  for (std::size_t i = 0; i < std::min(inputs.size(), node.inputs.size()); ++i) {
    const ValueId id = node.inputs[i].value;
    if (id != ValueId::none && model_[id].kind == Value::Kind::input &&
        node.graph == model_.main_graph() && (i == 0 || inputs.size() == node.inputs.size()))
      record(id, inputs[i]);
  }
  const auto outputs = array_member(*kernel.arguments, "output_type_shape");
  for (std::size_t i = 0;
       keeps_shapes && outputs.size() == node.outputs.size() && i < outputs.size(); ++i)
    record(node.outputs[i], outputs[i]);
}

// Optimizing turns products into other products. It does not make them out of nothing, and drops
// only those of constants.
void OrtProfileReader::require_same_model() const {
  constexpr std::size_t kMostProductsFused = 6;
  if (joined_.empty())
    fail("it times no node of this model. If it is this model's, {}", kOptimizedAdvice);
  const std::vector<ValueId> constants = constant_sources(model_);
  std::size_t untimed = 0;
  std::size_t surely_run = 0;
  for (const NodeId id : node_ids(model_)) {
    const Node& node = model_[id];
    if (model_[node.graph].role == Graph::Role::function) return;
    if (profile_.nodes[row(id)] || !names_a_product(node.op)) continue;
    ++untimed;
    const bool reads_data = std::ranges::any_of(node.inputs, [&](const Operand& operand) {
      return operand.value != ValueId::none && constants[row(operand.value)] == ValueId::none;
    });
    if (reads_data && node.graph == model_.main_graph()) ++surely_run;
  }
  std::size_t products = 0;
  for (const auto& [name, kernel] : unjoined_) {
    // Such a provider compiles whole partitions into one kernel.
    if (string_member(*kernel->arguments, "provider") != kCpuProvider &&
        contains_marker(name, "ExecutionProvider"))
      return;
    if (names_a_product(kernel->op)) ++products;
  }
  // A few may be twins that were merged, or read only what was folded.
  const std::size_t spare = kernels_.size() / std::max<std::size_t>(runs_, 1) / 50;
  if (products > untimed || surely_run > products * kMostProductsFused + spare) {
    fail("it is of another model: it has {} that this one lacks, and lacks {} of this one's",
         counted(products, "matrix product"), surely_run);
  }
}

void OrtProfileReader::read(const Json& root) {
  read_events(root);
  for (const NodeId id : node_ids(model_)) {
    if (!model_[id].name.empty() && model_[model_[id].graph].role != Graph::Role::function)
      nodes_.emplace(model_[id].name, id);
  }
  name_unnamed_nodes();
  charge_kernels();
  require_same_model();
  const bool has_untimed = std::ranges::any_of(model_[model_.main_graph()].nodes, [&](NodeId id) {
    return !profile_.nodes[row(id)] && model_[id].kind != Node::Kind::constant;
  });
  for (const auto& [kernel, id] : joined_) {
    if (kernel->op == model_[id].op)
      record_types(*kernel, model_[id], unjoined_.empty() && !has_untimed);
  }
  profile_.divide_by(counted_runs(runs_));
  profile_.method = concat("ONNX Runtime's kernel times, ", runs_text(runs_));
  profile_.fallback_provider = kCpuProvider;
  if (!unjoined_.empty()) {
    profile_.notes.push_back(
        concat("the profile has ", counted(unjoined_.size(), "kernel"),
               " that ONNX Runtime made when it optimized the model; to place their time, ",
               kOptimizedAdvice));
  }
  const auto is_on_cpu = [](const auto& entry) {
    return string_member(*entry.second->arguments, "provider") == kCpuProvider;
  };
  if (std::ranges::any_of(unjoined_, is_on_cpu)) {
    profile_.placement_gap =
        concat("kernels that this file does not have ran on the CPU; ", kOptimizedAdvice);
  } else if (std::ranges::any_of(model_.graphs(), [&](const Graph& graph) {
               const auto is_timed = [&](NodeId id) { return profile_.nodes[row(id)].has_value(); };
               return graph.parent != NodeId::none && is_timed(graph.parent) &&
                      !graph.nodes.empty() && std::ranges::none_of(graph.nodes, is_timed);
             })) {
    profile_.placement_gap = "the profile has no kernel of one of the branches or loop bodies";
  }
}

}  // namespace

bool is_onnx_runtime_profile(std::string_view bytes) {
  return starts_like_json(bytes) && (contains_marker(bytes, "_kernel_time\"") ||
                                     contains_marker(bytes, "\"session_initialization\""));
}

void read_onnx_runtime_profile(Profile& profile, const Model& model, std::string_view bytes,
                               const LoadOptions&) {
  if (traits_of(model).operators != OperatorSet::onnx)
    fail("it is ONNX Runtime's, and this is no ONNX model");
  const JsonDocument document(bytes);
  OrtProfileReader(profile, model).read(document.root());
}

}  // namespace irlens
