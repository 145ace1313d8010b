// The matcher pairs groups of nodes. What leaves two such groups is the same, up to the views and
// conversions that either side adds.

#include "compare/candidates.h"

#include <algorithm>
#include <map>
#include <set>

#include "dialects/format_traits.h"
#include "dialects/fusions.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens::comparing {
namespace {

using matching::Group;
using matching::kUnmatched;

constexpr std::size_t kMostCandidates = 4;

std::optional<Range> range_of(const std::optional<Activation>& activation) {
  if (!activation || activation->name != "clamp" || activation->parameters.size() != 2 ||
      !(activation->parameters[0] <= activation->parameters[1]))
    return std::nullopt;
  return Range{activation->parameters[0], activation->parameters[1]};
}

class PairProposer {
 public:
  PairProposer(const matching::Matching& matching, const Programs& programs,
               const std::array<const dumps::Run*, 2>& runs);
  Proposal propose();

 private:
  void find_exits(int side);
  const Group* group_at(int side, ValueId id) const;
  std::vector<ValueId> partner_roots(ValueId root) const;
  ValueId counterpart(ValueId b) const;
  ValueId namesake(ValueId b) const;
  ValueId weight_for(ValueId b) const;
  Candidate candidate(ValueId a, ValueId b, Trust trust) const;
  std::vector<Candidate> through_matcher(ValueId b) const;
  std::vector<Candidate> candidates_of(ValueId b) const;
  std::optional<Range> clamp_left_to_quantizing(ValueId a, ValueId b) const;
  bool have_same_dims(ValueId a, ValueId b) const;

  const matching::Matching& matching_;
  const Programs& programs_;
  const Model& a_;
  const Model& b_;
  std::array<const dumps::Run*, 2> runs_;
  bool have_same_operators_;
  std::array<std::set<ValueId>, 2> exits_;          // The roots that are read outside their group.
  std::map<ValueId, std::vector<ValueId>> dumped_;  // Of the first model, by root.
  std::map<std::string_view, ValueId> names_;       // Of the first model; `none` if repeated.
  std::map<ValueId, ValueId> ports_;                // From the second model to the first.
};

PairProposer::PairProposer(const matching::Matching& matching, const Programs& programs,
                           const std::array<const dumps::Run*, 2>& runs)
    : matching_(matching),
      programs_(programs),
      a_(matching.model(0)),
      b_(matching.model(1)),
      runs_(runs),
      have_same_operators_(traits_of(a_).operators == traits_of(b_).operators) {
  for (const int side : {0, 1}) find_exits(side);
  for (const auto& [id, tensor] : runs[0]->tensors) {
    dumped_[programs[0].roots[row(id)]].push_back(id);
    if (const auto [entry, is_new] = names_.emplace(a_[id].name, id); !is_new)
      entry->second = ValueId::none;
  }
}

const Group* PairProposer::group_at(int side, ValueId id) const {
  const NodeId producer = matching_.model(side)[matching_.resolved(side, id)].producer;
  if (producer == NodeId::none || matching_.group_of(side, producer) == kUnmatched) return nullptr;
  return &matching_.groups[matching_.group_of(side, producer)];
}

void PairProposer::find_exits(int side) {
  const Program& program = programs_[side];
  const Model& model = program.model;
  for (const Port& port : model[model.main_graph()].outputs)
    exits_[side].insert(program.roots[row(port.value)]);
  for (const NodeId id : matching_.nodes_in(side, model.main_graph())) {
    if (program.only_moves(id)) continue;
    program.for_each_data_input(id, [&](ValueId value) {
      const ValueId root = program.roots[row(value)];
      const NodeId producer = model[root].producer;
      if (producer != NodeId::none &&
          matching_.group_of(side, producer) != matching_.group_of(side, id))
        exits_[side].insert(root);
    });
  }
}

// The one in the same place comes first.
std::vector<ValueId> PairProposer::partner_roots(ValueId root) const {
  if (b_[root].kind == Value::Kind::input) return {matching_.inputs[1][row(root)]};
  const Group* group = group_at(1, root);
  if (group == nullptr || !exits_[1].contains(root)) return {};
  std::array<std::vector<ValueId>, 2> exits;
  for (const int side : {0, 1}) {
    for (const NodeId id : group->nodes[side])
      std::ranges::copy_if(matching_.model(side)[id].outputs, std::back_inserter(exits[side]),
                           [&](ValueId value) { return exits_[side].contains(value); });
    std::ranges::sort(exits[side]);
  }
  if (exits[0].size() == exits[1].size())
    std::iter_swap(exits[0].begin(),
                   exits[0].begin() + (std::ranges::find(exits[1], root) - exits[1].begin()));
  // The range of a quantized result can do the work of the clamp that follows it.
  if (exits[0].size() == 1 && a_.users(exits[0][0]).size() == 1) {
    const NodeId user = a_.users(exits[0][0])[0];
    if (matching_.is_free(0, user) && range_of(activation_of(a_, programs_[0].operators, a_[user])))
      exits[0].insert(exits[0].begin(), a_[user].outputs[0]);
  }
  return exits[0];
}

// The same result of the one node that its producer is paired with.
ValueId PairProposer::counterpart(ValueId b) const {
  const NodeId producer = b_[b].producer;
  const NodeId partner =
      producer == NodeId::none ? NodeId::none : matching_.partner_of(1, producer);
  if (partner == NodeId::none ||
      matching_.sides[0][partner].family != matching_.sides[1][producer].family)
    return ValueId::none;
  const auto place = static_cast<std::size_t>(std::ranges::find(b_[producer].outputs, b) -
                                              b_[producer].outputs.begin());
  return place < a_[partner].outputs.size() && runs_[0]->of(a_[partner].outputs[place]) != nullptr
             ? a_[partner].outputs[place]
             : ValueId::none;
}

ValueId PairProposer::namesake(ValueId b) const {
  const auto found = names_.find(b_[b].name);
  return found != names_.end() && have_same_format(a_, b_) ? found->second : ValueId::none;
}

// For a weight that the second model dequantizes: the one that the first stores in its place.
ValueId PairProposer::weight_for(ValueId b) const {
  for (const NodeId user : b_.users(b)) {
    const std::uint32_t number = matching_.group_of(1, user);
    if (number == kUnmatched) continue;
    const auto place = static_cast<std::size_t>(
        std::ranges::find(b_[user].inputs, b, &Operand::value) - b_[user].inputs.begin());
    const auto& others = matching_.groups[number].nodes[0];
    const auto is_folded = [&](NodeId id) {
      return a_[id].op != b_[user].op &&
             programs_[0].operators.kind(a_[id]) != OperatorKind::activation &&
             !programs_[0].only_moves(id);
    };
    if (std::ranges::any_of(others, is_folded)) continue;
    for (const NodeId other : others) {
      if (a_[other].op != b_[user].op || place >= a_[other].inputs.size() ||
          a_[other].inputs[place].value == ValueId::none)
        continue;
      const ValueId stored = matching_.sides[0].constants[row(a_[other].inputs[place].value)];
      if (stored != ValueId::none) return stored;
    }
  }
  return ValueId::none;
}

bool PairProposer::have_same_dims(ValueId a, ValueId b) const {
  if (a == ValueId::none || b == ValueId::none) return false;
  if (runs_[0]->of(a) != nullptr && runs_[1]->of(b) != nullptr)
    return runs_[0]->of(a)->dims == runs_[1]->of(b)->dims;
  return a_[a].type.ranked &&
         std::ranges::equal(a_[a].type.dims, b_[b].type.dims, {}, &Dim::size, &Dim::size);
}

std::optional<Range> PairProposer::clamp_left_to_quantizing(ValueId a, ValueId b) const {
  const auto quantizes = [&](NodeId user) { return programs_[1].is_named(user, "quantize"); };
  const NodeId producer = a_[programs_[0].roots[row(a)]].producer;
  if (producer == NodeId::none || b_.users(b).empty() ||
      !std::ranges::all_of(b_.users(b), quantizes) || programs_[1].roots[row(b)] != b)
    return std::nullopt;
  const std::optional<Range> own =
      range_of(activation_of(a_, programs_[0].operators, a_[producer]));
  return own ? own : range_of(fused_activation_of(a_, a_[producer]));
}

Candidate PairProposer::candidate(ValueId a, ValueId b, Trust trust) const {
  Candidate found{a, trust, have_same_operators_ && have_same_dims(a, b), false,
                  clamp_left_to_quantizing(a, b)};
  if (a == counterpart(b) && programs_[1].only_moves(b_[b].producer) &&
      programs_[0].only_moves(a_[a].producer))
    found.keeps_order =
        have_same_dims(a_[a_[a].producer].inputs[0].value, b_[b_[b].producer].inputs[0].value);
  return found;
}

std::vector<Candidate> PairProposer::through_matcher(ValueId b) const {
  const ValueId root = programs_[1].roots[row(b)];
  const Group* group = group_at(1, root);
  const dumps::DumpedTensor& tensor = *runs_[1]->of(b);
  std::vector<Candidate> found;
  for (const ValueId partner : partner_roots(root)) {
    const auto dumped = dumped_.find(partner);
    if (dumped == dumped_.end() || programs_[0].is_blocked[row(partner)]) continue;
    std::vector<ValueId> views = dumped->second;
    std::erase_if(views, [&](ValueId a) { return runs_[0]->of(a)->count() != tensor.count(); });
    const std::array<ValueId, 2> preferred{namesake(b), counterpart(b)};
    std::ranges::stable_sort(views, {}, [&](ValueId a) {
      return std::tuple(a != preferred[0], a != preferred[1], runs_[0]->of(a)->dims != tensor.dims,
                        a != partner);
    });
    // A name and a match are two separate signs.
    const bool is_confirmed = have_same_format(a_, b_) && !traits_of(b_).values_are_numbered &&
                              a_[partner].name == b_[root].name;
    const bool is_guess = group != nullptr && group->is_guess;
    for (const ValueId a : views) {
      if (found.size() < kMostCandidates)
        found.push_back(candidate(a, b,
                                  is_confirmed ? Trust::certain
                                  : is_guess   ? Trust::guess
                                               : Trust::likely));
    }
  }
  return found;
}

std::vector<Candidate> PairProposer::candidates_of(ValueId b) const {
  const ValueId named = namesake(b);
  if (const auto port = ports_.find(b);
      port != ports_.end() && runs_[0]->of(port->second) != nullptr) {
    Candidate only = candidate(port->second, b, Trust::certain);
    only.is_fixed = only.keeps_order;
    return {only};
  }
  if (programs_[1].is_blocked[row(b)] !=
      (named != ValueId::none && programs_[0].is_blocked[row(named)]))
    return {};
  // Between two versions of one graph, a value's name and its node's partner leave no doubt.
  if (named != ValueId::none && named == counterpart(b) && matching_.lowered_graphs.empty()) {
    // A back end may have saved it in a layout of its own.
    const bool rearranges =
        programs_[1].operators.kind(b_[b_[b].producer]) == OperatorKind::layout &&
        programs_[1].only_moves(b_[b].producer);
    return {{.a = named,
             .trust = Trust::certain,
             .keeps_order = have_same_dims(named, b) ||
                            (rearranges && candidate(named, b, Trust::certain).keeps_order)}};
  }
  std::vector<Candidate> found = through_matcher(b);
  const auto add = [&](ValueId a, Trust trust) {
    if (a != ValueId::none && std::ranges::count(found, a, &Candidate::a) == 0)
      found.push_back(candidate(a, b, trust));
  };
  add(counterpart(b), counterpart(b) == named                                     ? Trust::certain
                      : found.empty() && !programs_[1].only_moves(b_[b].producer) ? Trust::likely
                                                                                  : Trust::guess);
  const bool is_telling = found.empty() && !traits_of(b_).values_are_numbered &&
                          !matching::is_generated_name(b_[b].name);
  add(named, is_telling ? Trust::likely : Trust::guess);
  if (found.empty() && programs_[1].is_constant[row(b)] &&
      programs_[1].is_named(b_[b].producer, "dequantize"))
    add(weight_for(b), Trust::likely);
  return found;
}

Proposal PairProposer::propose() {
  Proposal proposal;
  const std::array outputs{ports_of(a_, a_.main_graph(), false),
                           ports_of(b_, b_.main_graph(), false)};
  const std::vector<std::uint32_t> places = matching::pair_ports(matching_, outputs[0], outputs[1]);
  const bool may_shuffle = traits_of(a_).operators == OperatorSet::tflite ||
                           traits_of(b_).operators == OperatorSet::tflite;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const ValueId a = outputs[0][i].value;
    // Inner values are made outputs to be dumped, and so are buffers to be updated.
    if (places[i] == kUnmatched && a_.users(a).empty() &&
        find<std::string_view>(a_[a].metadata, keys::kRole) == nullptr)
      proposal.lacking.push_back(a);
    if (places[i] == kUnmatched) continue;
    const ValueId b = outputs[1][places[i]].value;
    // TFLite's converter shuffles the outputs. The matcher then tells which is which.
    const bool is_contradicted =
        may_shuffle && a_[a].name != b_[b].name && outputs[0].size() > 1 && [&] {
          const std::vector<ValueId> roots = partner_roots(programs_[1].roots[row(b)]);
          return !roots.empty() && std::ranges::count(roots, programs_[0].roots[row(a)]) == 0;
        }();
    if (!is_contradicted) ports_.emplace(b, a);
    proposal.outputs.push_back(b);
  }
  const std::set<ValueId> is_output(proposal.outputs.begin(), proposal.outputs.end());
  const auto add = [&](ValueId b) {
    if (b != ValueId::none && runs_[1]->of(b) != nullptr)
      proposal.values.push_back({b, is_output.contains(b), candidates_of(b)});
  };
  for (const Port& port : ports_of(b_, b_.main_graph(), true)) {
    if (const ValueId a = matching_.inputs[1][row(port.value)]; a != ValueId::none)
      ports_.emplace(port.value, a);
    if (ports_.contains(port.value)) add(port.value);
  }
  for (const NodeId id : programs_[1].order) {
    if (b_[id].kind != Node::Kind::constant) std::ranges::for_each(b_[id].outputs, add);
  }
  return proposal;
}

}  // namespace

std::vector<std::array<ValueId, 2>> paired_inputs(const Model& a, const Model& b) {
  const matching::Matching matching = matching::match_models(a, b, matching::Lowerings::never);
  std::vector<std::array<ValueId, 2>> pairs;
  for (const Port& port : ports_of(a, a.main_graph(), true)) {
    if (const ValueId other = matching.inputs[0][row(port.value)]; other != ValueId::none)
      pairs.push_back({port.value, other});
  }
  return pairs;
}

Proposal propose_pairs(const matching::Matching& matching, const Programs& programs,
                       const std::array<const dumps::Run*, 2>& runs) {
  return PairProposer(matching, programs, runs).propose();
}

}  // namespace irlens::comparing
