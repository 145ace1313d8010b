#include "diff/differences/fusion_check.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "dialects/fusion_parameters.h"
#include "dialects/fusions.h"
#include "diff/differences/equality.h"
#include "model/attribute_lookup.h"
#include "model/dataflow.h"
#include "model/element_type.h"

namespace irlens::diffing {
namespace {

// Checks one fused operator against the nodes of the other model that it replaced, its parts. The
// core is the part with the same canonical operator, such as the Conv of a FusedConv.
class FusionCheck : public Comparison {
 public:
  FusionCheck(Context& context, int fused_side, NodeId fusion, std::vector<NodeId> parts,
              const GraphPair& graphs)
      : Comparison(context, graphs[0], graphs[1]),
        side_(fused_side),
        fused_(context.matching.sides[fused_side]),
        unfused_(context.matching.sides[1 - fused_side]),
        fusion_(fused_.model[fusion]),
        canonical_(fused_.operators.canonical(fusion_)),
        parts_(std::move(parts)) {}

  /// Adds to `accounted` the weights that it compared, or that other nodes were folded into.
  void check(std::set<ValueId>& accounted);

 private:
  std::string_view canonical_of(NodeId part) const {
    return unfused_.operators.canonical(unfused_.model[part]);
  }
  std::vector<NodeId> parts_doing(std::initializer_list<std::string_view> names) const;
  bool is_inside(ValueId value) const {
    return std::ranges::binary_search(parts_, unfused_.model[value].producer);
  }
  bool has_name(ValueId of_part, std::string_view name) const {
    return of_part != ValueId::none && unfused_.model[of_part].name == name;
  }
  void add_mismatch(Kind kind, Subject subject, State of_parts, State of_fusion);
  void check_number(std::string_view name, double expected, double found);
  std::optional<double> scalar_of(NodeId part) const;
  bool is_transposed_matrix(ValueId value) const;
  bool takes_core_second(NodeId part) const;
  void find_core();
  void check_activation();
  void check_gelu();
  void check_quick_gelu();
  void check_operand_sides();
  void check_normalization();
  void check_padding();
  void check_product();
  void check_attributes();
  void check_operands();
  void check_bias();
  void check_weights(std::set<ValueId>& accounted);

  int side_;
  const Side& fused_;
  const Side& unfused_;
  const Node& fusion_;
  std::string_view canonical_;
  std::vector<NodeId> parts_;
  NodeId core_ = NodeId::none;
  std::set<std::string_view> settled_;  // Attributes that have been checked.
};

std::vector<NodeId> FusionCheck::parts_doing(std::initializer_list<std::string_view> names) const {
  std::vector<NodeId> found;
  std::ranges::copy_if(parts_, std::back_inserter(found), [&](NodeId part) {
    return part != core_ && std::ranges::count(names, canonical_of(part)) != 0;
  });
  return found;
}

void FusionCheck::add_mismatch(Kind kind, Subject subject, State of_parts, State of_fusion) {
  if (side_ == 0) std::swap(of_parts, of_fusion);
  add(kind, std::move(subject), std::move(of_parts), std::move(of_fusion));
}

// Optimizers compute these in single precision, so rounding is allowed for.
void FusionCheck::check_number(std::string_view name, double expected, double found) {
  constexpr double kRounding = 1e-6;
  if (std::abs(expected - found) > kRounding * std::abs(expected))
    add_mismatch(Kind::attribute, Subject::attribute(name), Numbers{{expected}}, Numbers{{found}});
}

std::optional<double> FusionCheck::scalar_of(NodeId part) const {
  for (const std::size_t operand : {1, 0}) {
    const auto numbers = numbers_of(unfused_.model, unfused_.model[part], {}, operand);
    if (numbers && numbers->size() == 1 && (operand == 1 || unfused_[part].is_commutative))
      return numbers->front();
  }
  return std::nullopt;
}

void FusionCheck::find_core() {
  std::vector<NodeId> found =
      canonical_.empty() ? std::vector<NodeId>() : parts_doing({canonical_});
  if (found.empty() && fused_.operators.kind(fusion_) == OperatorKind::normalization)
    found = parts_doing({"layer_norm"});
  if (found.size() == 1) core_ = found[0];
}

void FusionCheck::check_activation() {
  const std::optional<Activation> found = fused_activation_of(fused_.model, fusion_);
  if (!found || fused_.operators.kind(fusion_) == OperatorKind::activation) return;
  std::optional<Activation> expected =
      fused_activation_of(unfused_.model, unfused_.model[core_]).value_or(Activation());
  NodeId later_sum = NodeId::none;
  std::set<NodeId> below{core_};
  for (std::vector<NodeId> pending{core_}; !pending.empty() && expected;) {
    const NodeId part = pending.back();
    pending.pop_back();
    for_each_user(unfused_.model, part, [&](NodeId user) {
      if (std::ranges::binary_search(parts_, user) && below.insert(user).second)
        pending.push_back(user);
    });
    if (part == core_) continue;
    const Node& node = unfused_.model[part];
    const OperatorKind kind = unfused_.operators.kind(node);
    const std::string_view canonical = canonical_of(part);
    if (kind == OperatorKind::layout || canonical == "cast") continue;
    std::optional<Activation> next;
    if (kind == OperatorKind::activation) {
      next = activation_of(unfused_.model, unfused_.operators, node);
    } else if (canonical == "add" || canonical == "sub" || canonical == "batch_norm" ||
               (expected->name.empty() && (canonical == "mul" || canonical == "div"))) {
      if (!expected->name.empty()) later_sum = part;
      next = fused_activation_of(unfused_.model, node).value_or(Activation());
    }
    // Any other node may be part of an activation, or clamp through its quantized range. The
    // expected activation is then unknown.
    expected = next ? expected->then(*next) : std::nullopt;
  }
  if (!expected || (expected->agrees_with(*found) && later_sum == NodeId::none)) return;
  const ElementType element = fusion_.outputs.empty() || fusion_.outputs[0] == ValueId::none
                                  ? ElementType::unknown
                                  : fused_.model[fusion_.outputs[0]].type.element;
  const bool is_quantized = traits(element).encoding == Encoding::signed_integer ||
                            traits(element).encoding == Encoding::unsigned_integer;
  if (!is_quantized || !found->name.empty() || expected->name != "clamp")
    add_mismatch(Kind::attribute, {Property::activation}, AppliedActivation{*expected, later_sum},
                 AppliedActivation{*found});
}

void FusionCheck::check_gelu() {
  const std::optional<bool> found = approximates_gelu(fused_.model, fusion_);
  std::optional<bool> expected;
  for (const NodeId part : parts_) {
    if (const auto own = approximates_gelu(unfused_.model, unfused_.model[part])) expected = own;
  }
  const bool has_erf = !parts_doing({"erf"}).empty();
  if (!expected && (has_erf || !parts_doing({"tanh"}).empty())) expected = !has_erf;
  if (found && expected && found != expected)
    add_mismatch(Kind::attribute, {Property::activation}, Gelu{*expected}, Gelu{*found});
}

void FusionCheck::check_quick_gelu() {
  const std::optional<double> found = quick_gelu_alpha(fused_.model, fusion_);
  const std::vector<NodeId> sigmoids = parts_doing({"sigmoid"});
  if (!found || sigmoids.size() != 1) return;
  const Node& sigmoid = unfused_.model[sigmoids[0]];
  if (sigmoid.inputs.empty() || sigmoid.inputs[0].value == ValueId::none) return;
  const NodeId above = unfused_.model[sigmoid.inputs[0].value].producer;
  if (!is_inside(sigmoid.inputs[0].value)) {
    if (!matching_.is_free(1 - side_, above)) check_number("alpha", 1, *found);
  } else if (const auto factor = scalar_of(above); factor && canonical_of(above) == "mul") {
    check_number("alpha", *factor, *found);
  }
}

// Whether the part is `other - core` or `other / core`, and not the reverse.
bool FusionCheck::takes_core_second(NodeId part) const {
  const auto inputs = unfused_.model[part].inputs;
  return inputs.size() == 2 && inputs[0].value != ValueId::none && !is_inside(inputs[0].value) &&
         inputs[1].value != ValueId::none && unfused_.model[inputs[1].value].producer == core_;
}

// No convolution or product can divide by its own result, and a convolution can subtract its result
// only with negated weights. check_product looks at the sign of a product.
void FusionCheck::check_operand_sides() {
  if (canonical_ != "conv" && canonical_ != "matmul") return;
  const auto keeps_weights = [&] {
    const auto reading = [](const Side& side, const Node& node) {
      return Reading{&side.model, node.inputs.size() > 1 ? side.tensor_behind(node.inputs[1].value)
                                                         : TensorId::none};
    };
    const std::array both{reading(unfused_, unfused_.model[core_]), reading(fused_, fusion_)};
    if (both[0].tensor == TensorId::none || both[1].tensor == TensorId::none ||
        !are_equal_types(both[0].type(), both[1].type()))
      return false;
    const auto found = context_.weights.compare(both[1 - side_], both[side_], true);
    return found && found->differing == 0;
  };
  for (const NodeId part : parts_doing({"sub", "div"})) {
    const bool divides = canonical_of(part) == "div";
    if (takes_core_second(part) && (divides || (canonical_ == "conv" && keeps_weights())))
      add_mismatch(Kind::attribute, Subject::of(Part::operand(divides ? "divisor" : "subtrahend")),
                   source_of(1 - side_, unfused_.model[part].inputs[1].value), Absent{});
  }
}

// A normalization that is spelled out has its epsilon in a sum, and its axes in its means.
void FusionCheck::check_normalization() {
  if (!context_.is_one_format()) return;
  const NormalizationParameters found =
      normalization_parameters(fused_.model, fused_.operators, fusion_);
  std::vector<double> summands;
  for (const NodeId sum : parts_doing({"add"})) {
    if (const auto scalar = scalar_of(sum)) summands.push_back(*scalar);
  }
  if (found.epsilon && summands.size() == 1) check_number("epsilon", summands[0], *found.epsilon);
  if (!found.first_axis) return;

  for (const NodeId part : parts_) {
    const Node& node = unfused_.model[part];
    const std::vector<double> axes = reduced_axes(unfused_.model, unfused_.operators, node);
    if (axes.empty() || node.inputs.empty() || node.inputs[0].value == ValueId::none) continue;
    const Type& type = unfused_.model[node.inputs[0].value].type;
    const auto from_end = [&](double axis) {
      return axis < 0 || !type.ranked ? axis : axis - static_cast<double>(type.dims.size());
    };
    const double expected = from_end(std::ranges::min(axes, {}, from_end));
    const double actual = from_end(*found.first_axis);
    // Without a rank, an axis counted from the front cannot be compared with one from the end.
    if (expected != actual && (expected < 0) == (actual < 0))
      return add_mismatch(Kind::attribute, Subject::attribute("axis"), Numbers{axes, true},
                          Numbers{{*found.first_axis}});
  }
}

// The fused operator must pad as much as the core and a separate Pad did together.
void FusionCheck::check_padding() {
  const std::vector<NodeId> pads = parts_doing({"pad"});
  if (pads.empty()) return;
  settled_.insert(kPaddingAttributes.begin(), kPaddingAttributes.end());
  if (pads.size() > 1) return;
  const auto added = spatial_padding(unfused_.model, unfused_.model[pads[0]]);
  if (!added || pads_automatically(fusion_)) return;
  std::vector<double> expected =
      explicit_padding(unfused_.model, unfused_.model[core_], added->size());
  const std::vector<double> found = explicit_padding(fused_.model, fusion_, added->size());
  if (expected.size() != added->size()) return;
  std::ranges::transform(expected, *added, expected.begin(), std::plus());
  if (expected != found)
    add_mismatch(Kind::attribute, Subject::attribute("pads"), Numbers{expected, true},
                 Numbers{found, true});
}

// Whether a part makes the value by exchanging only the last two axes.
bool FusionCheck::is_transposed_matrix(ValueId value) const {
  const NodeId above = unfused_.model[value].producer;
  return is_inside(value) && canonical_of(above) == "transpose" &&
         parts_doing({"transpose"}).size() <= 2 &&
         swaps_last_two_axes(unfused_.model, unfused_.model[above]);
}

// An optimizer may also fold a factor or a transposition into the weight, which it then renames.
void FusionCheck::check_product() {
  if (canonical_ != "matmul") return;
  const Node& core = unfused_.model[core_];
  const auto of_core = gemm_parameters(unfused_.model, core);
  const auto found = gemm_parameters(fused_.model, fusion_);
  if (!of_core || !found) return;
  settled_.insert(kGemmAttributes.begin(), kGemmAttributes.end());
  if (!takes_plain_weights(fused_.model, fusion_) || fusion_.inputs.size() < 2 ||
      !parts_doing({"batch_norm"}).empty())
    return;
  std::set<std::string_view> names;
  for (const NodeId part : parts_)
    for_each_input(unfused_.model[part],
                   [&](ValueId id) { names.insert(unfused_.model[id].name); });
  const ValueId matrix = fusion_.inputs[1].value;
  const bool keeps_matrix =
      fused_.tensor_behind(matrix) == TensorId::none || names.contains(fused_.model[matrix].name);
  const std::vector<NodeId> scalings = parts_doing({"mul", "div"});
  const bool is_transposed = !parts_doing({"transpose"}).empty();
  const std::vector<NodeId> subtractions = parts_doing({"sub"});
  const bool is_negated = subtractions.size() == 1 && takes_core_second(subtractions[0]);
  if (!keeps_matrix && (!scalings.empty() || is_transposed || is_negated)) return;

  // An unknown factor makes alpha NaN, and then it is not checked.
  double alpha = is_negated ? -of_core->alpha : of_core->alpha;
  for (const NodeId part : scalings) {
    const double factor = scalar_of(part).value_or(NAN);
    alpha = canonical_of(part) == "mul" ? alpha * factor : alpha / factor;
  }
  if (!std::isnan(alpha)) check_number("alpha", alpha, found->alpha);
  if (scalings.empty() && fusion_.inputs.size() > 2) {
    // A subtracted bias is either negated under a new name, or taken as it is with beta = -1.
    const ValueId bias = fusion_.inputs[2].value;
    const bool subtracts_bias =
        subtractions.size() == 1 && bias != ValueId::none &&
        unfused_.model[subtractions[0]].inputs.size() == 2 &&
        has_name(unfused_.model[subtractions[0]].inputs[1].value, fused_.model[bias].name);
    check_number("beta",
                 subtracts_bias           ? -1
                 : core.inputs.size() > 2 ? of_core->beta
                                          : 1,
                 found->beta);
  }
  for (std::size_t i = 0; i < std::min<std::size_t>(core.inputs.size(), 2); ++i) {
    const ValueId operand = core.inputs[i].value;
    if (operand == ValueId::none || (i == 1 && !keeps_matrix)) continue;
    if (is_transposed && !is_transposed_matrix(operand)) continue;
    const bool expected = of_core->transposes[i] != is_transposed;
    check_number(kTransposeAttributes[i], expected ? 1 : 0, found->transposes[i] ? 1 : 0);
  }
}

// An attribute that only one of the two nodes has is skipped if the other operator may not have it.
void FusionCheck::check_attributes() {
  const Node& core = unfused_.model[core_];
  const bool have_same_attributes =
      fusion_.op == core.op ||
      (canonical_ == canonical_of(core_) && variants_share_attributes(fused_.model, canonical_));
  for (const Node* node : {&core, &fusion_}) {
    for (const Attribute& entry : node->attributes) {
      if (is_fusion_attribute(entry.name) || !settled_.insert(entry.name).second ||
          fused_.operators.is_bookkeeping(fusion_, entry.name))
        continue;
      std::array values{entry_named(core.attributes, entry.name),
                        entry_named(fusion_.attributes, entry.name)};
      if (values[0] == nullptr || values[1] == nullptr) {
        if ((!have_same_attributes && entry.name != "epsilon") ||
            unfused_.operators.is_default(core, entry))
          continue;
      } else if (is_rounded_up_group(fusion_, entry.name, *values[0], *values[1])) {
        continue;
      }
      compare_setting(Kind::attribute, Subject::attribute(entry.name), values[1 - side_],
                      values[side_]);
    }
  }
}

// The fused operator must read the same non-constant values as the core and the sums, and no
// others.
void FusionCheck::check_operands() {
  const auto is_data = [](const Side& side, ValueId id) {
    return id != ValueId::none && side.tensor_behind(id) == TensorId::none;
  };
  const auto agree = [&](ValueId of_part, ValueId of_fusion) {
    return side_ == 1 ? is_same_source(of_part, of_fusion) : is_same_source(of_fusion, of_part);
  };
  std::vector<ValueId> outer;
  std::vector<ValueId> needed;
  for (const NodeId part : parts_) {
    for (const Operand& operand : unfused_.model[part].inputs) {
      if (!is_data(unfused_, operand.value) || is_inside(operand.value)) continue;
      outer.push_back(operand.value);
      if (part == core_ || canonical_of(part) == "add") needed.push_back(operand.value);
    }
  }
  const std::size_t before = differences.size();
  // The two operands of a matrix product must also stay in order.
  const Node& core = unfused_.model[core_];
  if (canonical_ == "matmul" && !core.inputs.empty() && !fusion_.inputs.empty()) {
    const std::array first{core.inputs[0].value, fusion_.inputs[0].value};
    if (is_data(unfused_, first[0]) && is_data(fused_, first[1]) && !is_inside(first[0]) &&
        parts_doing({"transpose"}).empty() && !agree(first[0], first[1]))
      add_mismatch(Kind::operand, Subject::of(Part::operand({}, 0)), source_of(1 - side_, first[0]),
                   source_of(side_, first[1]));
  }
  for (std::size_t i = 0; differences.size() == before && i < fusion_.inputs.size(); ++i) {
    const ValueId value = fusion_.inputs[i].value;
    if (is_data(fused_, value) &&
        std::ranges::none_of(outer, [&](ValueId own) { return agree(own, value); }))
      add_mismatch(Kind::operand, Subject::of(Part::operand({}, i)), Absent{},
                   source_of(side_, value));
  }
  for (const ValueId own :
       differences.size() == before ? std::span(needed) : std::span<ValueId>()) {
    // What was computed from constants alone may have been folded.
    const NodeId producer = unfused_.model[own].producer;
    if (!context_.matching.is_free(1 - side_, producer) &&
        std::ranges::none_of(fusion_.inputs, [&](const Operand& operand) {
          return is_data(fused_, operand.value) && agree(own, operand.value);
        }))
      add_mismatch(Kind::attribute, Subject::of(Part::operand({})), source_of(1 - side_, own),
                   Absent{});
  }
}

// The fused operator must have a bias if the core has one or another part adds a value, and must
// have none otherwise.
void FusionCheck::check_bias() {
  const auto of_core = bias_operands(unfused_.model, unfused_.model[core_]);
  const auto found = bias_operands(fused_.model, fusion_);
  if (!of_core || !found) return;
  const Subject subject = Subject::of(Part::operand("bias"));
  const bool is_shifted = !parts_doing({"add", "sub", "batch_norm"}).empty();
  if (found->bias != ValueId::none) {
    if (of_core->bias == ValueId::none && !is_shifted)
      add_mismatch(Kind::attribute, subject, Absent{}, source_of(side_, found->bias));
  } else if (of_core->bias != ValueId::none) {
    add_mismatch(Kind::attribute, subject, source_of(1 - side_, of_core->bias), Absent{});
  } else if (is_shifted && !found->has_residual) {
    add_mismatch(Kind::attribute, subject, AddedBias{}, Absent{});
  }
}

void FusionCheck::check_weights(std::set<ValueId>& accounted) {
  const Node& core = unfused_.model[core_];
  const bool is_negated = std::ranges::any_of(parts_doing({"sub"}),
                                              [&](NodeId part) { return takes_core_second(part); });
  const bool is_rescaled =
      is_negated || !parts_doing({"mul", "div", "batch_norm", "transpose"}).empty();
  const bool is_shifted = is_rescaled || !parts_doing({"add", "sub"}).empty();
  for (std::size_t i = 1; i < std::min(core.inputs.size(), fusion_.inputs.size()); ++i) {
    const std::array values{core.inputs[i].value, fusion_.inputs[i].value};
    if (unfused_.tensor_behind(values[0]) == TensorId::none ||
        fused_.tensor_behind(values[1]) == TensorId::none)
      continue;
    const bool is_folded = i == 1 ? is_rescaled : is_shifted;
    if (is_folded) accounted.insert(values[0]);
    if (is_folded || !takes_plain_weights(fused_.model, fusion_) ||
        !takes_plain_weights(unfused_.model, core) || canonical_ != canonical_of(core_))
      continue;
    accounted.insert(values[0]);
    const std::string_view name = core.inputs[i].name;
    compare_values(Part::operand(name, i), values[1 - side_], values[side_]);
  }
}

void FusionCheck::check(std::set<ValueId>& accounted) {
  if (!fusion_.subgraphs.empty() || fusion_.kind != Node::Kind::operation) return;
  find_core();
  check_gelu();
  check_quick_gelu();
  if (core_ == NodeId::none) return check_normalization();
  check_activation();
  if (!context_.is_one_format()) return;
  check_operand_sides();
  check_padding();
  check_product();
  check_attributes();
  check_operands();
  check_bias();
  check_weights(accounted);
}

// The remaining weights are compared only if they kept their names and types.
void compare_named_weights(Context& context, Comparison& comparison, const Pair& pair, int of_parts,
                           const std::set<ValueId>& accounted) {
  std::map<std::string_view, std::array<ValueId, 2>> weights;
  for (const int side : {0, 1}) {
    const Model& model = context.matching.model(side);
    for (const NodeId id : side == 0 ? pair.a : pair.b) {
      for_each_input(model[id], [&](ValueId value) {
        const std::string_view name = model[value].name;
        if (model[value].kind == Value::Kind::weight &&
            (context.format(side).weight_names_are_stable || !matching::is_generated_name(name)))
          weights.try_emplace(name, std::array{ValueId::none, ValueId::none}).first->second[side] =
              value;
      });
    }
  }
  for (const auto& [name, values] : weights) {
    if (std::ranges::count(values, ValueId::none) == 0 && !accounted.contains(values[of_parts]) &&
        !types_differ(context, context.matching.model(0)[values[0]].type,
                      context.matching.model(1)[values[1]].type))
      comparison.compare_values(Part::operand(name), values[0], values[1]);
  }
}

}  // namespace

std::vector<Facts> compare_fusion(Context& context, const Pair& pair) {
  const Matching& matching = context.matching;
  const GraphPair graphs{matching.model(0)[pair.a[0]].graph, matching.model(1)[pair.b[0]].graph};
  std::array nodes{pair.a, pair.b};
  for (const int side : {0, 1})
    std::erase_if(nodes[side], [&](NodeId id) { return matching.sides[side].is_constant(id); });
  const int side = nodes[1].size() == 1 ? 1 : 0;
  Comparison all(context, graphs[0], graphs[1]);
  std::set<ValueId> accounted;
  if (nodes[side].size() == 1) {
    FusionCheck check(context, side, nodes[side][0], std::move(nodes[1 - side]), graphs);
    check.check(accounted);
    all.differences = std::move(check.differences);
  }
  compare_named_weights(context, all, pair, 1 - side, accounted);
  return std::move(all.differences);
}

}  // namespace irlens::diffing
