// From a value that went wrong to the node that is to blame for it.

#include "compare/culprits.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/format.h"
#include "base/strings.h"
#include "dialects/format_traits.h"
#include "diff/wording.h"
#include "model/dataflow.h"
#include "model/names.h"
#include "model/source_lines.h"

namespace irlens::comparing {
namespace {

constexpr std::size_t kMostCulprits = 10;
constexpr std::size_t kMostChanges = 4;

// What differs between the files at one node of the second model, which may be inside a delegate.
struct FileChange {
  NodeId a = NodeId::none;
  NodeId b = NodeId::none;
  std::string text;
  double weight_error = HUGE_VAL;  // Finite for a weight, whose rounding is no change.
};

class CulpritFinder {
 public:
  CulpritFinder(const Blame& blame, const matching::Matching& matching, const Programs& programs);
  Culprit culprit_of(std::size_t place) const;

 private:
  void find_changes();
  std::vector<NodeId> stretch_of(ValueId value, std::vector<std::size_t>& sources) const;
  std::size_t first_rearranged(std::size_t place) const;
  void choose_node(Culprit& culprit, const std::vector<const FileChange*>& changes) const;
  void check_scales(Culprit& culprit) const;
  void locate(Culprit& culprit, NodeId inner) const;
  NodeId counterpart_of(NodeId id) const;

  const Blame& blame_;
  const matching::Matching& matching_;
  const Programs& programs_;
  const Program& program_;
  const Model& model_;
  std::map<ValueId, std::size_t> places_;
  std::multimap<NodeId, FileChange> changes_;  // By the node of the main graph.
};

CulpritFinder::CulpritFinder(const Blame& blame, const matching::Matching& matching,
                             const Programs& programs)
    : blame_(blame),
      matching_(matching),
      programs_(programs),
      program_(programs[1]),
      model_(program_.model) {
  for (std::size_t i = 0; i < blame.pairs.size(); ++i) places_.emplace(blame.pairs[i].b, i);
  find_changes();
}

void CulpritFinder::find_changes() {
  const Diff files = diff(programs_[0].model, model_, {.weights = true});
  const auto add = [&](FileChange change) {
    changes_.emplace(outermost_in(model_, model_.main_graph(), change.b), std::move(change));
  };
  for (const GraphDiff& graph : files.graphs) {
    for (const Pair& pair : graph.pairs) {
      if (pair.a.empty() || pair.b.empty()) continue;
      const auto works =
          std::ranges::find_if(pair.b, [&](NodeId id) { return !program_.only_moves(id); });
      const NodeId b = works == pair.b.end() ? pair.b[0] : *works;
      for (const Difference& difference : pair.differences) {
        using enum Difference::Kind;
        const bool is_rewrite =
            graph.is_lowered && (difference.kind == op || difference.kind == operand);
        const bool says_nothing = difference.kind == weight || difference.kind == placement ||
                                  difference.kind == order || difference.kind == type;
        if (!is_rewrite && !says_nothing) add({counterpart_of(b), b, to_string(difference)});
      }
    }
    for (const NodeId id : graph.added) {
      if (!graph.is_lowered && !program_.only_moves(id))
        add({NodeId::none, id, "A does not have it"});
    }
  }
  std::multimap<std::string_view, ValueId> weights;
  for (const ValueId id : value_ids(model_)) {
    if (model_[id].tensor != TensorId::none) weights.emplace(model_[id].name, id);
  }
  for (const WeightChange& change : files.weights) {
    if (weights.count(change.b) != 1) continue;
    for (const NodeId user : model_.users(weights.find(change.b)->second))
      add({counterpart_of(user), user,
           formatted("the weight {} has a relative error of {:.2g}", change.b, change.relative),
           change.relative});
  }
}

// In the order of computing. `sources` gets the pairs that it starts from.
std::vector<NodeId> CulpritFinder::stretch_of(ValueId value,
                                              std::vector<std::size_t>& sources) const {
  std::set<NodeId> seen;
  for (std::vector<NodeId> open{model_[value].producer}; !open.empty();) {
    const NodeId id = open.back();
    open.pop_back();
    if (id == NodeId::none || model_[id].kind == Node::Kind::constant || !seen.insert(id).second)
      continue;
    program_.for_each_data_input(id, [&](ValueId operand) {
      if (const auto pair = places_.find(operand); pair != places_.end()) {
        sources.push_back(pair->second);
      } else {
        open.push_back(model_[operand].producer);
      }
    });
  }
  std::vector<NodeId> nodes;
  std::ranges::copy_if(program_.order, std::back_inserter(nodes), [&](NodeId id) {
    return seen.contains(id) && (!model_[id].is_implied || seen.size() == 1);
  });
  // A quantized input can be wrong by itself.
  if (nodes.empty() && !model_.users(value).empty()) nodes.push_back(model_.users(value)[0]);
  return nodes;
}

// A compiler may hand a node its operand in another layout. But if the node's result is then far
// off, the fault is where the layout changed.
std::size_t CulpritFinder::first_rearranged(std::size_t place) const {
  constexpr double kFarOff = 0.3;
  const bool is_far_off = blame_.pairs[place].level() >= kFarOff;
  if ((!is_far_off && !matching_.lowered_graphs.empty()) || blame_.pairs[place].is_broken())
    return place;
  // Between PyTorch and ONNX, one node has no reason to read its partner's operand transposed.
  const NodeId reader = model_[blame_.pairs[place].b].producer;
  const auto is_channels_first = [](const Program& each) {
    return traits_of(each.model).operators == OperatorSet::onnx ||
           traits_of(each.model).operators == OperatorSet::torch;
  };
  const bool reads_alike =
      is_far_off && reader != NodeId::none && matching_.partner_of(1, reader) != NodeId::none &&
      !changes_.contains(reader) && std::ranges::all_of(programs_, is_channels_first);
  const auto is_out_of_order = [&](const ValuePair& pair) {
    const NodeId producer = model_[pair.b].producer;
    return pair.is_rearranged || (reads_alike && pair.is_transposed && producer != NodeId::none &&
                                  program_.only_moves(producer));
  };
  for (;;) {
    std::vector<std::size_t> sources;
    stretch_of(blame_.pairs[place].b, sources);
    const auto earlier = std::ranges::find_if(
        sources, [&](std::size_t i) { return i < place && is_out_of_order(blame_.pairs[i]); });
    if (earlier == sources.end()) return place;
    place = *earlier;
  }
}

void CulpritFinder::choose_node(Culprit& culprit,
                                const std::vector<const FileChange*>& changes) const {
  const auto rank = [&](NodeId id) {
    const bool reads_data = std::ranges::none_of(model_[id].outputs, [&](ValueId result) {
      return result != ValueId::none && program_.is_constant[row(result)];
    });
    const OperatorKind kind = program_.operators.kind(model_[id]);
    const bool has_weight = std::ranges::any_of(model_[id].inputs, [&](const Operand& operand) {
      return operand.value != ValueId::none && program_.is_constant[row(operand.value)];
    });
    // A node that has weights or settings has more ways to be wrong.
    const bool is_product = kind == OperatorKind::matmul || kind == OperatorKind::convolution;
    const bool has_settings =
        kind == OperatorKind::normalization || program_.is_named(id, "softmax");
    return std::tuple(reads_data, !program_.only_moves(id), is_product && has_weight, has_settings,
                      does_the_work(kind));
  };
  culprit.node = culprit.stretch.back();
  for (const NodeId id : culprit.stretch)
    culprit.node = rank(id) >= rank(culprit.node) ? id : culprit.node;
  const bool is_about_scale =
      culprit.cause.starts_with("saturation") || culprit.cause.starts_with("the steps");
  if (is_about_scale) {
    for (const NodeId id : culprit.stretch)
      culprit.node = program_.is_named(id, "quantize") &&
                             model_[model_[id].inputs[0].value].tensor == TensorId::none
                         ? id
                         : culprit.node;
  } else {
    // A change in how a constant is made is its reader's, unless that is a weight's scale.
    for (const FileChange* change : std::views::reverse(changes)) {
      const NodeId id = outermost_in(model_, model_.main_graph(), change->b);
      if (std::get<0>(rank(id)) || program_.is_named(id, "dequantize")) culprit.node = id;
    }
  }
  culprit.is_guess = std::ranges::any_of(
      culprit.stretch, [&](NodeId id) { return id != culprit.node && !program_.only_moves(id); });
}

// Each of the two looks right by its own scale. The one whose range fits the values is.
void CulpritFinder::check_scales(Culprit& culprit) const {
  if (!program_.is_named(culprit.node, "dequantize") ||
      model_[culprit.node].inputs[0].value == ValueId::none)
    return;
  const ValueId integers = model_[culprit.node].inputs[0].value;
  const auto& written = program_.quantizations[row(integers)];
  const auto read = quantization_by(model_, model_[culprit.node]);
  const NodeId producer = model_[integers].producer;
  if (!written || !read || *written == *read || producer == NodeId::none) return;
  culprit.cause = formatted(
      "{} writes these integers with scale {:.4g} and zero point {:g}, and {} reads them with "
      "{:.4g} and {:g}",
      describe(model_, producer), written->scale, written->zero_point,
      describe(model_, culprit.node), read->scale, read->zero_point);
  const Sums& sums = blame_.pairs[culprit.value].sums;
  const double needed = (std::max(sums.most, 0.0) - std::min(sums.least, 0.0)) / 255;
  // Calibration over many inputs gives a wider range than one input needs, and hardly a narrower
  // one.
  const auto misfit = [&](double scale) { return std::fabs(std::log(scale / needed / 1.3)); };
  const bool is_writer_changed = changes_.contains(producer);
  if (is_writer_changed != changes_.contains(culprit.node)
          ? is_writer_changed
          : misfit(written->scale) > misfit(read->scale)) {
    if (std::ranges::count(culprit.stretch, producer) == 0)
      culprit.stretch.insert(culprit.stretch.begin(), producer);
    culprit.node = producer;
  }
}

NodeId CulpritFinder::counterpart_of(NodeId id) const {
  const std::uint32_t group = matching_.group_of(1, id);
  if (group == matching::kUnmatched || matching_.groups[group].nodes[0].empty())
    return NodeId::none;
  const Program& first = programs_[0];
  return std::ranges::max(matching_.groups[group].nodes[0], {}, [&](NodeId other) {
    return std::tuple(matching_.sides[0][other].family == matching_.sides[1][id].family,
                      does_the_work(first.operators.kind(first.model[other])),
                      !first.only_moves(other));
  });
}

// A compiled file often has no modules or source lines, and the first model then gives them.
void CulpritFinder::locate(Culprit& culprit, NodeId inner) const {
  const Model& first = programs_[0].model;
  culprit.counterpart = counterpart_of(inner);
  if (culprit.counterpart == NodeId::none && program_.only_moves(inner))
    culprit.counterpart = first[blame_.pairs[culprit.value].a].producer;
  for (const auto& [model, id] : {std::pair(&model_, inner), {&first, culprit.counterpart}}) {
    if (id == NodeId::none) continue;
    const Node& node = (*model)[id];
    if (culprit.module.empty() && node.scope != ScopeId::none)
      culprit.module = (*model)[node.scope].path;
    if (const Frame* frame = source_frame(*model, node); frame != nullptr && culprit.source.empty())
      culprit.source = concat(file_and_line(*frame), frame->code.empty() ? "" : ": ", frame->code);
  }
  if (!culprit.module.empty() || model_[inner].subgraphs.size() != 1) return;
  std::optional<ScopeId> shared;
  for (const NodeId id : model_[model_[inner].subgraphs[0].graph].nodes) {
    const NodeId other = counterpart_of(id);
    if (other != NodeId::none && first[other].scope != ScopeId::none)
      shared = common_scope(first, shared.value_or(first[other].scope), first[other].scope);
  }
  if (shared && *shared != ScopeId::none) culprit.module = first[*shared].path;
}

Culprit CulpritFinder::culprit_of(std::size_t place) const {
  Culprit culprit{.value = first_rearranged(place)};
  const ValuePair& pair = blame_.pairs[culprit.value];
  const Judgement& judgement = blame_.judgements[culprit.value];
  std::vector<std::size_t> sources;
  culprit.stretch = stretch_of(pair.b, sources);
  if (culprit.stretch.empty()) return culprit;
  culprit.cause = cause_of(pair, judgement, program_, culprit.stretch);
  std::vector<const FileChange*> changes;
  for (const NodeId id : culprit.stretch) {
    for (auto [entry, end] = changes_.equal_range(id); entry != end; ++entry) {
      if (entry->second.weight_error > judgement.precision.each) changes.push_back(&entry->second);
    }
  }
  choose_node(culprit, changes);
  check_scales(culprit);
  NodeId inner = culprit.node;
  for (const FileChange* change :
       std::span(changes).first(std::min(changes.size(), kMostChanges))) {
    if (inner == culprit.node &&
        outermost_in(model_, model_.main_graph(), change->b) == culprit.node &&
        change == changes[0])
      inner = change->b;
    culprit.changes.push_back(change->b == culprit.node
                                  ? change->text
                                  : concat(describe(model_, change->b), ": ", change->text));
  }
  locate(culprit, inner);
  return culprit;
}

}  // namespace

std::vector<Culprit> name_culprits(const Blame& blame, const matching::Matching& matching,
                                   const Programs& programs) {
  if (blame.suspects.empty()) return {};
  const CulpritFinder finder(blame, matching, programs);
  std::vector<Culprit> culprits;
  for (const std::size_t place :
       std::span(blame.suspects).first(std::min(blame.suspects.size(), kMostCulprits))) {
    Culprit culprit = finder.culprit_of(place);
    if (blame.judgements[place].is_faint && culprit.changes.empty()) continue;
    if (culprit.node != NodeId::none &&
        std::ranges::count(culprits, culprit.node, &Culprit::node) == 0)
      culprits.push_back(std::move(culprit));
  }
  return culprits;
}

}  // namespace irlens::comparing
