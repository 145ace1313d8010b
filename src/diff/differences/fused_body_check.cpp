#include "diff/differences/fused_body_check.h"

#include <algorithm>
#include <set>

#include "dialects/fusions.h"
#include "model/dataflow.h"

namespace irlens::diffing {
namespace {

// Walks both from their results upward, operand by operand.
class BodyCheck : public Comparison {
 public:
  BodyCheck(Context& context, NodeId last, NodeId fusion)
      : Comparison(context, context.matching.model(0)[last].graph,
                   context.matching.model(1)[fusion].graph),
        plain_(context.matching.model(0)),
        fused_(context.matching.model(1)),
        fusion_(fused_[fusion]),
        body_(fused_[fused_body(fusion_)]),
        last_(plain_[last]) {}

  /// False if the two have other shapes.
  bool run() {
    if (last_.outputs.size() != 1 || body_.outputs.size() != 1) return false;
    pending_.push_back({last_.outputs[0], body_.outputs[0].value});
    while (!pending_.empty()) {
      const std::array values = pending_.back();
      pending_.pop_back();
      if (seen_.insert(values).second && !visit(values[0], values[1])) return false;
    }
    return true;
  }

 private:
  static ValueId declared_input(const Model& model, ValueId id) {
    const NodeId producer = model[id].producer;
    return producer != NodeId::none && restates_input(model, model[producer])
               ? model[producer].inputs[0].value
               : ValueId::none;
  }
  bool visit(ValueId a, ValueId b);

  const Model& plain_;
  const Model& fused_;
  const Node& fusion_;
  const Graph& body_;
  const Node& last_;
  std::vector<std::array<ValueId, 2>> pending_;
  std::set<std::array<ValueId, 2>> seen_;
};

bool BodyCheck::visit(ValueId a, ValueId b) {
  if (a == ValueId::none || b == ValueId::none) return false;
  if (const ValueId parameter = declared_input(fused_, b); parameter != ValueId::none) {
    const auto place = static_cast<std::size_t>(
        std::ranges::find(body_.inputs, parameter, &Port::value) - body_.inputs.begin());
    if (place >= fusion_.inputs.size() || fusion_.inputs[place].value == ValueId::none)
      return false;
    // Any other operand may have been copied into several fusions, and has no one partner.
    const ValueId passed = fusion_.inputs[place].value;
    if (declared_input(plain_, a) != ValueId::none &&
        declared_input(fused_, passed) != ValueId::none && !is_same_source(a, passed))
      add(Kind::attribute, Subject::attribute("reads"), Name{plain_[a].name},
          Name{fused_[passed].name});
    return true;
  }
  if (plain_[a].producer == NodeId::none || fused_[b].producer == NodeId::none ||
      plain_[a].type.element_count() != fused_[b].type.element_count())
    return false;
  const Node& first = plain_[plain_[a].producer];
  const Node& second = fused_[fused_[b].producer];
  if (first.inputs.size() != second.inputs.size()) return false;
  if (first.kind == Node::Kind::constant && second.kind == Node::Kind::constant) {
    compare_values(Part::operand(second.name), a, b);
  } else if (first.op != second.op) {
    const auto is_layout = [&](int side, ValueId id) {
      return matching_.sides[side][matching_.model(side)[id].producer].kind == OperatorKind::layout;
    };
    if (is_layout(0, a) || is_layout(1, b) || first.inputs.empty() || !first.subgraphs.empty())
      return false;
    add(Kind::attribute, Subject::attribute(second.name), Name{first.op}, Name{second.op});
  }
  for (std::size_t i = 0; i < first.inputs.size(); ++i)
    pending_.push_back({first.inputs[i].value, second.inputs[i].value});
  return true;
}

}  // namespace

std::vector<Facts> compare_fused_body(Context& context, const Pair& pair) {
  const Model& plain = context.matching.model(0);
  if (!context.is_one_format() || pair.b.size() != 1 ||
      fused_body(context.matching.model(1)[pair.b[0]]) == GraphId::none)
    return {};
  std::vector<NodeId> last = pair.a;
  std::erase_if(last, [&](NodeId id) {
    bool is_read_inside = false;
    for_each_user(plain, id, [&](NodeId user) {
      is_read_inside = is_read_inside || std::ranges::binary_search(pair.a, user);
    });
    return is_read_inside;
  });
  if (last.size() != 1) return {};
  BodyCheck check(context, last[0], pair.b[0]);
  return check.run() ? std::move(check.differences) : std::vector<Facts>();
}

}  // namespace irlens::diffing
