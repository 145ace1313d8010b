#include "formats/executorch/record_steps.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/strings.h"
#include "dialects/operators.h"
#include "formats/torch_export/arguments.h"
#include "formats/torch_export/provenance.h"
#include "formats/torch_export/types.h"
#include "model/metadata_keys.h"
#include "model/nesting.h"

namespace irlens::executorch {
namespace {

Step::Role role_of(OperatorKind kind, std::string_view canonical) {
  constexpr std::string_view kFunctions[] = {"cos", "elu",     "erf", "exp",     "gelu",
                                             "log", "sigmoid", "sin", "softmax", "tanh"};
  using enum Step::Role;
  switch (kind) {
    case OperatorKind::layout:
    case OperatorKind::indexing:
    case OperatorKind::shape:
    case OperatorKind::conversion:
    case OperatorKind::control_flow:
      return data_movement;
    case OperatorKind::convolution:
    case OperatorKind::matmul:
      return product;
    case OperatorKind::reduction:
    case OperatorKind::normalization:
      return canonical == "softmax" ? function : statistics;
    default:
      break;
  }
  if (canonical == "add" || canonical == "sub") return sum;
  if (canonical == "mul" || canonical == "div") return scaling;
  if (canonical == "relu" || canonical == "relu6" || canonical == "clamp") return clamp;
  return std::ranges::count(kFunctions, canonical) != 0 ? function : unknown;
}

Step step_of(const Operators& operators, const Node& node) {
  const std::string_view canonical = operators.canonical(node);
  const bool only_names = node.is_implied || node.kind != Node::Kind::operation;
  return {node.op, canonical,
          only_names ? Step::Role::data_movement : role_of(operators.kind(node), canonical)};
}

class EdgeWalk {
 public:
  EdgeWalk(const Model& model, GraphId method, const Handles& handles, Builder& scratch)
      : operators_(model), method_(method), types_(scratch) {
    for (const auto& [id, own] : handles) {
      if (model[id].kind != Node::Kind::delegate_call || !model[id].subgraphs.empty()) continue;
      has_opaque_call_ = true;
      hidden_.insert(own.begin(), own.end());
    }
  }

  Steps walk(const Json& program) && {
    const Json& graph = required(required(program, "graph_module"), "graph");
    const Json& signature = required(required(program, "graph_module"), "signature");
    Scope scope{declared_in(graph), {}};
    for (const std::string_view name : user_ports(signature, "input_specs", "user_input")) {
      found_.inputs.push_back(scope.types[name]);
      scope.varying.insert(name);
    }
    for (const std::string_view name : user_ports(signature, "output_specs", "user_output"))
      found_.outputs.push_back(scope.types[name]);
    add_nodes(graph, scope, 0);
    return std::move(found_);
  }

 private:
  struct Scope {
    std::unordered_map<std::string_view, Type> types;
    std::unordered_set<std::string_view> varying;  // What depends on the user's inputs.
  };

  static std::vector<std::string_view> user_ports(const Json& signature, const char* list,
                                                  const char* kind) {
    std::vector<std::string_view> names;
    for (const Json& spec : array_member(signature, list)) {
      if (const Json* port = member(spec, kind))
        torch_export::collect_references(required(*port, "arg"), names);
    }
    return names;
  }

  std::unordered_map<std::string_view, Type> declared_in(const Json& graph) {
    std::unordered_map<std::string_view, Type> types;
    for (const auto& entry : object_member(graph, "tensor_values")) {
      const Json* wrapped = member(entry.value, "meta");
      types[as_string(entry.name, "")] = types_.tensor(wrapped != nullptr ? *wrapped : entry.value);
    }
    return types;
  }

  void add_nodes(const Json& graph, Scope& scope, unsigned depth) {
    for (const Json& node : array_member(graph, "nodes")) {
      std::vector<std::string_view> operands;
      std::vector<std::string_view> results;
      for (const Json& input : array_member(node, "inputs")) {
        const Json& argument = required(input, "arg");
        const Json* inner = member(argument, "as_graph");
        if (inner == nullptr) {
          torch_export::collect_references(argument, operands);
        } else if (depth < kMaxNesting) {
          Scope nested{declared_in(required(*inner, "graph")), {}};
          add_nodes(required(*inner, "graph"), nested, depth + 1);
        }
      }
      for (const Json& output : array_member(node, "outputs"))
        torch_export::collect_references(output, results);

      Step step = step_of(operators_, {.op = torch_export::operator_name(node), .graph = method_});
      if (step.op == "higher_order.executorch_call_delegate") {
        step.role = Step::Role::unknown;
        found_.is_partial = true;
      }
      if (const Json* metadata = member(node, "metadata"); metadata != nullptr && depth == 0)
        step.handle = parse_number<std::int64_t>(string_member(*metadata, "debug_handle"));
      const bool varies = std::ranges::any_of(
          operands, [&](std::string_view name) { return scope.varying.contains(name); });
      if (varies) scope.varying.insert(results.begin(), results.end());
      step.may_vanish =
          !varies || (has_opaque_call_ && (!step.handle || hidden_.contains(*step.handle)));
      for (const std::string_view name : operands) step.operands.push_back(scope.types[name]);
      for (const std::string_view name : results) step.results.push_back(scope.types[name]);
      found_.steps.push_back(std::move(step));
    }
  }

  Operators operators_;
  GraphId method_;
  torch_export::TypeReader types_;
  bool has_opaque_call_ = false;
  std::set<std::int64_t> hidden_;
  Steps found_;
};

}  // namespace

Steps program_steps(const Model& model, GraphId method, NodeId first, const Handles& handles) {
  const Operators operators(model);
  const auto type = [&](ValueId id) { return id == ValueId::none ? Type{} : model[id].type; };
  Steps found;
  for (const Port& port : model[method].inputs) found.inputs.push_back(type(port.value));
  for (const Port& port : model[method].outputs) found.outputs.push_back(type(port.value));
  for (std::size_t i = row(first); i < model.nodes().size(); ++i) {
    const Node& node = model.nodes()[i];
    Step step = step_of(operators, node);
    for (const Operand& operand : node.inputs) step.operands.push_back(type(operand.value));
    for (const ValueId result : node.outputs) step.results.push_back(type(result));
    // Only the handles of ATen kernels and XNNPACK nodes are reliable. Other passes reuse handles
    // freely.
    const auto mapped = handles.find(static_cast<NodeId>(i));
    const auto* own = find<std::int64_t>(node.metadata, keys::kDebugHandle);
    const NodeId call = model[node.graph].parent;
    if (mapped != handles.end() && !mapped->second.empty() && node.op.starts_with("aten::")) {
      step.handle = mapped->second[0];
    } else if (own != nullptr && call != NodeId::none && model[call].op == "XnnpackBackend" &&
               model[call].graph == method) {
      step.handle = *own;
    }
    if (node.kind == Node::Kind::delegate_call && node.subgraphs.empty()) found.is_partial = true;
    found.steps.push_back(std::move(step));
    if (find<List>(node.attributes, "clamp") != nullptr &&
        found.steps.back().role != Step::Role::clamp)
      found.steps.push_back({"a fused clamp", "clamp", Step::Role::clamp});
  }
  return found;
}

Steps edge_steps(const Model& model, GraphId method, const Json& program, const Handles& handles,
                 Builder& scratch) {
  return EdgeWalk(model, method, handles, scratch).walk(program);
}

}  // namespace irlens::executorch
