#include "diff/differences/nodes.h"

#include <algorithm>
#include <optional>

#include "base/progress.h"
#include "dialects/format_traits.h"
#include "dialects/fusions.h"
#include "diff/differences/fusion_check.h"
#include "diff/differences/lowering.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/storage.h"

namespace irlens::diffing {
namespace {

using matching::calls_function;
using OperandPairs = std::vector<std::array<Operand, 2>>;

// With `by_role`, operands are paired by their roles: TensorRT puts weights after any number of
// inputs, and Python's keyword arguments come in any order.
OperandPairs aligned_operands(const Node& a, const Node& b, bool by_role) {
  const std::size_t count = a.inputs.size();
  OperandPairs pairs;
  for (const Operand& operand : a.inputs) pairs.emplace_back()[0] = operand;
  std::vector<bool> is_paired(count);
  std::size_t next = 0;
  for (const Operand& operand : b.inputs) {
    const auto find_from = [&](std::size_t place) {
      while (place < count && by_role && (is_paired[place] || a.inputs[place].name != operand.name))
        ++place;
      return place;
    };
    std::size_t place = find_from(next);
    if (place == count && by_role && !operand.name.empty()) place = find_from(0);
    if (place == count) {
      pairs.emplace_back()[1] = operand;
    } else {
      pairs[place][1] = operand;
      is_paired[place] = true;
      next = place + 1;
    }
  }
  return pairs;
}

std::optional<Backend> backend_of(const Node& node) {
  return node.placement == nullptr ? std::nullopt : std::optional(Backend{node.placement->backend});
}

class NodeComparison : public Comparison {
 public:
  NodeComparison(Context& context, NodeId a, NodeId b)
      : Comparison(context, context.matching.model(0)[a].graph, context.matching.model(1)[b].graph),
        sides_(context.matching.sides),
        ids_{a, b},
        first_(sides_[0].model[a]),
        second_(sides_[1].model[b]) {}
  void compare(Pair& pair) &&;

 private:
  bool is_same_operator() const;
  void compare_placements();
  void compare_modules();
  void compare_opsets();
  void compare_subgraphs();
  void compare_operands();
  bool match_in_any_order(OperandPairs operands);
  void compare_results();
  bool is_compared_at_users(int side) const;

  const std::array<Side, 2>& sides_;
  std::array<NodeId, 2> ids_;
  const Node& first_;
  const Node& second_;
};

// Calls of functions are compared by the bodies, not by the names. Within one format, only FX has
// several spellings for an operator.
bool NodeComparison::is_same_operator() const {
  if (calls_function(first_) && calls_function(second_)) return true;
  if (sides_[0][ids_[0]].op != sides_[1][ids_[1]].op) return false;
  const bool is_fx = find<Map>(first_.metadata, keys::kCall) != nullptr;
  return is_fx || !context_.is_one_format() ||
         (first_.op == second_.op && first_.domain == second_.domain);
}

void NodeComparison::compare_placements() {
  const auto before = backend_of(first_);
  const auto after = backend_of(second_);
  if (before != after)
    add(Kind::placement, {Property::placement}, before ? State(*before) : State(),
        after ? State(*after) : State());
}

// A printout gives only the name of a called module, so only the names can be compared.
void NodeComparison::compare_modules() {
  const auto module_of = [&](int side) -> std::optional<std::string_view> {
    const Model& model = sides_[side].model;
    const Map* call = find<Map>(model[ids_[side]].metadata, keys::kCall);
    if (call == nullptr || !context_.format(side).modules_have_only_names ||
        !model[ids_[side]].subgraphs.empty())
      return std::nullopt;
    const auto* kind = find<std::string_view>(call->entries, keys::kCallKind);
    const auto* target = find<std::string_view>(call->entries, keys::kCallTarget);
    if (kind == nullptr || target == nullptr || *kind != "call_module") return std::nullopt;
    return *target;
  };
  const auto before = module_of(0);
  const auto after = module_of(1);
  if (before || after) ++context_.gaps.hidden_module_calls;
  if (before && after && before != after)
    add(Kind::attribute, {Property::module}, Name{*before}, Name{*after});
}

void NodeComparison::compare_opsets() {
  if (!context_.is_one_format() || calls_function(first_)) return;
  const std::int64_t before = sides_[0].operators.opset(first_);
  const std::int64_t after = sides_[1].operators.opset(second_);
  if (!(before < after ? sides_[0].operators.keeps_meaning(first_, after)
                       : sides_[1].operators.keeps_meaning(second_, before)))
    add(Kind::attribute, {Property::opset}, Opset{before}, Opset{after});
}

// The called graphs themselves are compared separately.
void NodeComparison::compare_subgraphs() {
  const auto count = [&](int side) {
    const Model& model = sides_[side].model;
    return static_cast<std::size_t>(std::ranges::count_if(
        model[ids_[side]].subgraphs,
        [&](const Subgraph& inner) { return model[inner.graph].role != Graph::Role::payload; }));
  };
  if (context_.is_one_format() && count(0) != count(1))
    add(Kind::attribute, {Property::subgraph_count}, Count{count(0)}, Count{count(1)});
}

bool NodeComparison::match_in_any_order(OperandPairs operands) {
  constexpr std::size_t kMaxOperands = 64;
  if (operands.size() > kMaxOperands) return false;
  const std::size_t before = differences.size();
  for (auto next = operands.begin(); next != operands.end(); ++next) {
    const auto partner = std::find_if(next, operands.end(), [&](const auto& candidate) {
      compare_values({}, (*next)[0].value, candidate[1].value);
      const bool is_same = differences.size() == before;
      differences.resize(before);
      return is_same;
    });
    if (partner == operands.end()) return false;
    std::swap((*next)[1], (*partner)[1]);
  }
  return true;
}

void NodeComparison::compare_operands() {
  // Revisions of snapshots differ in which roles they know.
  const bool are_roles_alike =
      !context_.mixes_revisions() || first_.inputs.size() != second_.inputs.size();
  const OperandPairs operands =
      aligned_operands(first_, second_,
                       context_.is_one_format() && are_roles_alike &&
                           !traits_of(sides_[0].model).operand_names_are_labels &&
                           qualified_op(first_) == qualified_op(second_));
  const auto compare = [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      const auto& [x, y] = operands[i];
      const std::string_view name = x.name.empty() ? y.name : x.name;
      compare_values(Part::operand(name, i), x.value, y.value);
    }
  };
  const std::size_t commuting =
      std::min({sides_[0].operators.commuting_operands(first_),
                sides_[1].operators.commuting_operands(second_), operands.size()});
  const std::size_t before = differences.size();
  const std::size_t listed = context_.weights.listed_count();
  compare(0, commuting);
  const std::size_t listed_in_order = context_.weights.listed_count();
  // In PyTorch a sum takes the strides of its first operand, so a swap can change its layout.
  if (differences.size() > before && commuting > 0 && !context_.are_strides_observed(0, ids_[0])) {
    const bool are_same = match_in_any_order({operands.begin(), operands.begin() + commuting});
    if (are_same) differences.resize(before);
    context_.weights.unlist_from(are_same ? listed : listed_in_order);
  }
  compare(commuting, operands.size());
}

void NodeComparison::compare_results() {
  const auto count = [](const Node& node) {
    return node.outputs.size() - std::ranges::count(node.outputs, ValueId::none);
  };
  if (count(first_) != count(second_))
    add(Kind::attribute, {Property::result_count}, Count{count(first_)}, Count{count(second_)});
  for (std::size_t i = 0; i < std::min(first_.outputs.size(), second_.outputs.size()); ++i) {
    if (first_.outputs[i] == ValueId::none || second_.outputs[i] == ValueId::none) continue;
    const Value& x = sides_[0].model[first_.outputs[i]];
    const Value& y = sides_[1].model[second_.outputs[i]];
    const Part which = first_.outputs.size() == 1 ? Part() : Part{Part::Kind::result, {}, i};
    // Inferred types follow from the rest, and inference may get further in one of the models.
    const Type& before = stated_type(sides_[0].model, first_.outputs[i]);
    const Type& after = stated_type(sides_[1].model, second_.outputs[i]);
    if (types_differ(context_, before, after)) {
      add_types(Kind::type, {Property::type, {}, which}, before, after);
    } else {
      compare_metadata(Owner::value, which, x.metadata, y.metadata);
    }
  }
}

// A constant is compared as an operand of each matched user, whichever node gives it.
bool NodeComparison::is_compared_at_users(int side) const {
  const Model& model = sides_[side].model;
  const ValueId value = model[ids_[side]].outputs[0];
  if (model.users(value).empty()) return Storage::is_returned(model, value);
  return std::ranges::all_of(model.users(value), [&](NodeId user) {
    const NodeId partner = context_.matching.partner_of(side, user);
    return partner != NodeId::none &&
           (context_.is_one_format() || sides_[side][user].op == sides_[1 - side][partner].op);
  });
}

void NodeComparison::compare(Pair& pair) && {
  const bool is_same_op = is_same_operator();
  if (!is_same_op) add(Kind::op, {Property::op}, OperatorOf{ids_[0]}, OperatorOf{ids_[1]});
  skips_weights = !is_same_op && (pads_channels(first_) || pads_channels(second_) ||
                                  sides_[0][ids_[0]].kind != sides_[1][ids_[1]].kind);
  if (is_same_op || context_.is_one_format()) {
    compare_attributes(first_, second_);
    compare_operands();
  }
  const bool are_constants = first_.kind == Node::Kind::constant &&
                             second_.kind == Node::Kind::constant &&
                             sides_[0].is_constant(ids_[0]) && sides_[1].is_constant(ids_[1]);
  if (are_constants && !is_compared_at_users(0) && !is_compared_at_users(1))
    compare_values(Part::operand("value"), first_.outputs[0], second_.outputs[0]);
  if (is_same_op && !are_constants) {
    compare_modules();
    compare_opsets();
    compare_subgraphs();
  }
  compare_placements();
  const std::size_t own = differences.size();
  if (!are_constants) compare_results();
  const std::size_t with_results = differences.size();
  if (is_same_op) compare_metadata(Owner::node, {}, first_.metadata, second_.metadata);
  // A new scale is never propagated: the quantizer chooses it for each result.
  pair.is_propagated =
      own == 0 && with_results > 0 && differences.size() == with_results && has_retyped_operand &&
      std::ranges::all_of(differences, [](const Facts& difference) {
        return difference.kind == Kind::type && !is_quantization(difference.subject);
      });
  if (!differences.empty()) pair.change = Pair::Change::changed;
  pair.differences = as_differences(std::move(differences));
}

}  // namespace

Pair compare_group(Context& context, const Group& group) {
  checkpoint();
  Pair pair{group.nodes[0], group.nodes[1], Pair::Change::same, to_string(group.found_by)};
  std::ranges::sort(pair.a);
  std::ranges::sort(pair.b);
  if (pair.a.size() + pair.b.size() > 2) {
    pair.change = pair.a.size() >= pair.b.size() ? Pair::Change::fused : Pair::Change::split;
    pair.differences = as_differences(compare_fusion(context, pair));
  } else {
    NodeComparison(context, pair.a[0], pair.b[0]).compare(pair);
  }
  pair.is_guess = group.is_guess;
  if (group.is_lowered) describe_lowering(context, pair);
  return pair;
}

}  // namespace irlens::diffing
