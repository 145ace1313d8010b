#include "dialects/result_storage.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/strings.h"
#include "dialects/call.h"
#include "dialects/format_traits.h"
#include "dialects/table.h"
#include "model/attribute_lookup.h"
#include "model/metadata_keys.h"
#include "model/names.h"

namespace irlens {
namespace storage_rules {
namespace {

using dialects::has_word;
using Kind = ResultStorage::Kind;

// PyTorch's operators that return a view if the strides allow it, and else a copy.
constexpr std::string_view kMayCopy =
    "__getitem__ cartesian_prod contiguous flatten getitem ravel reshape reshape_as sum_to_size";

std::optional<std::uint64_t> size_attribute(const Node& node, std::string_view name) {
  const auto* number = find<std::int64_t>(node.attributes, name);
  if (number == nullptr || *number < 0) return std::nullopt;
  return static_cast<std::uint64_t>(*number);
}

ResultStorage of_hlo(const Operators& operators, const Node& node, std::size_t result) {
  // The reader gives a tuple whose items are read one by one a result for each item.
  const bool is_unpacked = node.outputs.size() > 1;
  if (node.op == "tuple")
    return is_unpacked ? ResultStorage{Kind::view, result} : ResultStorage{Kind::tuple};
  if (node.op == "get-tuple-element" && node.kind != Node::Kind::alias)
    return {Kind::item, 0, size_attribute(node, "index").value_or(0)};
  if (has_word(
          "add-dependency bitcast domain get-tuple-element opt-barrier parameter reshape while",
          node.op))
    return is_unpacked ? ResultStorage{Kind::item, 0, result} : ResultStorage{Kind::view};
  if (node.op == "constant") return {Kind::weight};
  // The second half of an asynchronous operation returns what the first half has allocated.
  if (node.op.ends_with("-done") || node.op.ends_with("-update")) return {Kind::view};
  const OperatorKind kind = operators.kind(node);
  const bool may_reuse =
      kind == OperatorKind::elementwise || kind == OperatorKind::activation ||
      kind == OperatorKind::conversion || node.op.ends_with("-start") ||
      entry_named(node.attributes, "output_to_operand_aliasing") != nullptr ||
      has_word("all-reduce call conditional dynamic-update-slice fusion scatter sort", node.op);
  return {may_reuse ? Kind::reuse : Kind::own};
}

// The operand that a node writes or may alias is the same for all its results.
ResultStorage of_torch(const Model& model, const Operators& operators, const Node& node) {
  const std::string_view name = bare_op(node.op);
  if (has_word("get_attr GetAttr Constant", name)) return {Kind::weight};
  if (has_word("ListConstruct TupleConstruct", name)) return {Kind::tuple};
  if (!node.subgraphs.empty() || node.kind == Node::Kind::delegate_call) return {};
  std::optional<std::size_t> aliased;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i].value == ValueId::none) continue;
    // Other operands that are written, such as running statistics, are not what it returns.
    if (operators.writes(node, i)) {
      if (i == 0 || node.inputs[i].name == "out") return {Kind::view, i};
    } else if (!aliased && operators.may_alias(node, i)) {
      aliased = i;
    }
  }
  const OperatorKind kind = operators.kind(node);
  if (!aliased || (kind == OperatorKind::matmul && node.inputs.size() > 1)) return {};
  const bool is_view = ((kind == OperatorKind::layout || kind == OperatorKind::indexing) &&
                        !has_word(kMayCopy, name)) ||
                       model[node.inputs[*aliased].value].type.kind == Type::Kind::sequence;
  return {is_view ? Kind::view : Kind::view_or_copy, *aliased};
}

ResultStorage of_other(const Model& model, const Operators& operators, const Node& node,
                       std::size_t result) {
  if (const ValueId value = node.outputs[result]; value != ValueId::none) {
    const auto* role = find<std::string_view>(model[value].metadata, keys::kRole);
    if (role != nullptr && *role == "variable") return {Kind::update};
  }
  if (node.op == "VAR_HANDLE") return {Kind::state};
  const std::string_view name = operators.canonical(node);
  if (result == 0 && (name == "reshape" || name == "identity" ||
                      has_word("Dropout READ_VARIABLE VARIABLE_READ", node.op)))
    return {Kind::view};
  // Updates of a key-value cache, which runtimes make in place.
  const bool is_cache =
      has_word("TensorScatter DYNAMIC_UPDATE_SLICE STABLEHLO_DYNAMIC_UPDATE_SLICE", node.op) ||
      (result > 0 && node.op == "GroupQueryAttention");
  return {is_cache ? Kind::reuse : Kind::own};
}

// The parameters in `{ {0}: (2, {}, may-alias) }` or `{ (2, {}) }` give up their memory.
void release_donated(std::vector<bool>& kept, const Graph& graph, std::string_view key) {
  const AttributeValue* entry = entry_named(graph.metadata, key);
  std::string_view rest = entry == nullptr ? "" : text_in(*entry).value_or("");
  for (take_until(rest, "("); !rest.empty(); take_until(rest, "(")) {
    const auto number = parse_number<std::size_t>(trimmed(take_until(rest, ",")));
    if (number && *number < kept.size()) kept[*number] = false;
  }
}

}  // namespace
}  // namespace storage_rules

std::vector<ResultStorage> result_storage(const Model& model, const Operators& operators,
                                          const Node& node) {
  using Kind = ResultStorage::Kind;
  const OperatorSet set = traits_of(model).operators;
  const auto all = [&](ResultStorage same) { return std::vector(node.outputs.size(), same); };
  if (node.kind == Node::Kind::constant) return all({Kind::weight});
  if (node.is_implied && node.op == "state") return all({Kind::state});
  if (set != OperatorSet::hlo && node.kind == Node::Kind::alias) return all({Kind::view});
  if (set == OperatorSet::torch) return all(storage_rules::of_torch(model, operators, node));
  std::vector<ResultStorage> storage(node.outputs.size());
  for (std::size_t i = 0; i < storage.size(); ++i) {
    storage[i] = set == OperatorSet::hlo ? storage_rules::of_hlo(operators, node, i)
                                         : storage_rules::of_other(model, operators, node, i);
  }
  return storage;
}

MemoryRules::MemoryRules(const Model& model, GraphId entry) {
  const Graph& graph = model[entry];
  const bool is_hlo = traits_of(model).operators == OperatorSet::hlo;
  // A compiler that has scheduled the nodes has already folded all that it will.
  folds_constants =
      !traits_of(model).plans_memory && entry_named(graph.metadata, "is_scheduled") == nullptr;
  has_tuples = loops_in_place = is_hlo;
  keeps_input.assign(graph.inputs.size(), is_hlo);
  for (const std::string_view key : {"input_output_alias", "buffer_donor"})
    storage_rules::release_donated(keeps_input, graph, key);
}

bool is_fused_kernel(const Node& node) {
  return dialects::has_word(
      "fusion fusion-start prim::CudaFusionGroup prim::FusionGroup prim::TensorExprGroup", node.op);
}

DelegateScratch delegate_scratch(const Node& call) {
  using storage_rules::size_attribute;
  // A TFLite file has `scratch_bytes`. Vela plans all tensors into that, and gives the fast scratch
  // the same size unless it is in another memory.
  if (auto bytes = size_attribute(call, "scratch_bytes")) {
    if (const auto fast = size_attribute(call, "scratch_fast_bytes"); fast && fast != bytes)
      add_saturating(*bytes, *fast);
    return {bytes, call.op == "ethos-u"};
  }
  // A .pte has Vela's `scratch_size`, or `scratch_data_bytes` in early files.
  for (const std::string_view name : {"scratch_size", "scratch_data_bytes"}) {
    if (const auto bytes = size_attribute(call, name)) return {bytes};
  }
  const auto planned = list_items(call.attributes, "planned_scratch_bytes");
  if (planned.empty()) return {};
  std::uint64_t total = 0;
  for (const AttributeValue& item : planned) {
    if (const auto* bytes = item.as<std::int64_t>())
      add_saturating(total, static_cast<std::uint64_t>(*bytes));
  }
  return {total};
}

std::optional<std::uint64_t> most_bytes(const Type& type) {
  if (type.kind != Type::Kind::tensor) return std::nullopt;
  if (const auto bytes = type.byte_size()) return bytes;
  std::vector<Dim> dims(type.dims.begin(), type.dims.end());
  for (Dim& dim : dims) {
    if (!dim.symbol.starts_with("<=")) continue;
    if (const auto bound = parse_number<std::int64_t>(dim.symbol.substr(2))) dim = Dim::of(*bound);
  }
  Type largest = type;
  largest.dims = dims;
  return largest.byte_size();
}

std::optional<std::uint64_t> state_bytes(const Model& model, ValueId state) {
  for (const NodeId id : model.users(state)) {
    const Node& user = model[id];
    ValueId content = ValueId::none;
    if (user.op == "READ_VARIABLE" && !user.outputs.empty()) content = user.outputs[0];
    if (user.op == "ASSIGN_VARIABLE" && user.inputs.size() > 1) content = user.inputs[1].value;
    if (content != ValueId::none) return most_bytes(model[content].type);
  }
  return most_bytes(model[state].type);
}

}  // namespace irlens
