#include "diff/wording/lowering.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "dialects/fusions.h"
#include "dialects/subgraph_calls.h"
#include "diff/differences/lowering.h"
#include "diff/wording.h"
#include "model/names.h"

namespace irlens {

const Node* delegate_among(const Model& model, const std::vector<NodeId>& nodes) {
  for (const NodeId id : nodes) {
    if (const Node* call = diffing::delegate_call_of(model, id)) return call;
  }
  return nullptr;
}

namespace diffing {
namespace {

// Without constants and implied nodes, unless that leaves none.
std::vector<NodeId> main_nodes(const Model& model, std::vector<NodeId> nodes) {
  const std::vector<NodeId> all = nodes;
  std::erase_if(nodes, [&](NodeId id) {
    return model[id].kind == Node::Kind::constant || model[id].is_implied;
  });
  return nodes.empty() ? all : nodes;
}

bool has_other_operator(const Pair& pair) {
  return !pair.differences.empty() && pair.differences[0].kind == Difference::Kind::op;
}

bool are_copies(const Model& model, const std::vector<NodeId>& nodes, std::string_view op) {
  return std::ranges::all_of(nodes, [&](NodeId id) { return model[id].op == op; });
}

// What became of the operators, apart from where they run and in which type.
Action rewrite_of(const Diff& diff, const Pair& pair, const std::vector<NodeId>& before,
                  const std::vector<NodeId>& after, bool is_told_otherwise) {
  const Model& a = *diff.a;
  const Model& b = *diff.b;
  const auto sentence = [&](std::string_view verb) {
    return Action{
        concat(operators_text(a, before), ' ', verb, ' ', operators_text(b, after)), {}, true};
  };
  const auto is_fusion = [](const Model& model) {
    return [&model](NodeId id) { return fused_body(model[id]) != GraphId::none; };
  };
  if (std::ranges::any_of(after, is_fusion(b)) && std::ranges::none_of(before, is_fusion(a)))
    return {"fused", before, true};
  if (after.size() == 1 && b[after[0]].kind == Node::Kind::delegate_call) return {};
  if (before.size() == 1 && after.size() == 1) {
    const bool is_renamed = pair.a.size() + pair.b.size() == 2
                                ? has_other_operator(pair)
                                : qualified_op(a[before[0]]) != qualified_op(b[after[0]]);
    if (!is_renamed) return {};
    const bool is_one_dialect = have_same_format(a, b) && !is_told_otherwise;
    if (is_one_dialect || pair.found_by == "position") return sentence("replaced by");
    return is_told_otherwise ? Action() : Action{"lowered one to one", before, true};
  }
  if (after.size() == 1) {
    if (are_copies(a, before, b[after[0]].op) && std::ranges::none_of(before, is_fusion(a)))
      return {concat(printable(b[after[0]].op), " merged with an identical one"), {}, true};
    return sentence("fused into");
  }
  if (before.size() > 1) return sentence("rewritten as");
  if (are_copies(b, after, a[before[0]].op))
    return {concat(printable(a[before[0]].op), " copied"), {}, true};
  const bool is_call =
      !a[before[0]].subgraphs.empty() && control_of(a, a[before[0]]) == Control::call;
  return is_call ? Action{"inlined", before, true} : sentence("decomposed into");
}

}  // namespace

std::vector<Action> actions_of(const Diff& diff, const Pair& pair,
                               const std::array<Operators, 2>& operators) {
  const Operators& later = operators[1];
  std::vector<Action> actions;
  std::vector<NodeId> before = main_nodes(*diff.a, pair.a);
  std::vector<NodeId> after = main_nodes(*diff.b, pair.b);
  // Views around a single operator are no decomposition.
  const auto is_view = [&](NodeId id) { return only_converts(later.kind((*diff.b)[id])); };
  if (std::ranges::count_if(after, is_view) + 1 == std::ssize(after) && after.size() > 1) {
    Action& views = actions.emplace_back(Action{.text = std::string(kConversionsAdded), .side = 1});
    std::ranges::copy_if(after, std::back_inserter(views.counted), is_view);
    std::erase_if(after, is_view);
  }
  const auto was_view = [&](NodeId id) { return only_converts(operators[0].kind((*diff.a)[id])); };
  const auto principal = std::ranges::find_if_not(before, was_view);
  if (before.size() > 1 && after.size() == 1 &&
      std::ranges::count_if(before, was_view) + 1 == std::ssize(before) &&
      (*diff.a)[*principal].op == (*diff.b)[after[0]].op) {
    Action& views = actions.emplace_back(Action{std::string(kConversionsRemoved)});
    std::ranges::copy_if(before, std::back_inserter(views.counted), was_view);
    std::erase_if(before, was_view);
  }
  const std::size_t told = actions.size();
  const Node* from = delegate_among(*diff.a, pair.a);
  const Node* to = delegate_among(*diff.b, pair.b);
  if (to != nullptr && (from == nullptr || from->op != to->op)) {
    const bool is_whole = std::ranges::all_of(
        after, [&](NodeId id) { return delegate_call_of(*diff.b, id) != nullptr; });
    actions.push_back(
        {concat(is_whole ? "" : "partly ", "delegated to ", printable(to->op)), before});
  } else if (to == nullptr && from != nullptr) {
    actions.push_back({concat("no longer delegated to ", printable(from->op)), before});
  }
  std::erase_if(before, [&](NodeId id) { return std::ranges::binary_search(pair.folded, id); });
  if (pair.quantized_to != ElementType::unknown)
    actions.push_back({concat("quantized to ", to_string(pair.quantized_to)), before});
  Action rewrite = rewrite_of(diff, pair, before, after, actions.size() > told);
  if (!pair.folded.empty()) {
    const NodeId product = *std::ranges::find_if(pair.b, [&](NodeId id) {
      const OperatorKind kind = later.likely_kind((*diff.b)[id]);
      return kind == OperatorKind::convolution || kind == OperatorKind::matmul;
    });
    actions.push_back({concat(operators_text(*diff.a, pair.folded), " folded into ",
                              printable((*diff.b)[product].op))});
    if (before.size() == 1 && after.size() == 1) {
      actions.back().is_main = true;
      return actions;
    }
  }
  if (!rewrite.text.empty()) actions.push_back(std::move(rewrite));
  return actions;
}

}  // namespace diffing
}  // namespace irlens
