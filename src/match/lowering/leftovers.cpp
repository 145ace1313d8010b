// An operator without an anchor is a helper of a neighbour, was folded into one, or is what an
// unknown operator stands for. Each rule below looks at the nearest linked operators around it.
#include "match/lowering/leftovers.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include "base/disjoint_sets.h"
#include "match/lowering/fingerprints.h"
#include "model/element_type.h"

namespace irlens::matching {
namespace {

namespace names = primitives;

// The nearest linked steps in one direction: the first few with different counterparts.
struct Reach {
  struct Entry {
    Index step = kNoIndex;
    NodeId owner = NodeId::none;  // Of its counterpart. `none` for a port.
  };

  void add(const Entry& entry) {
    if (has(entry.owner) || count == entries.size()) return;
    entries[count++] = entry;
  }
  void add(const Reach& other) {
    for (const Entry& entry : other.all()) add(entry);
  }
  std::span<const Entry> all() const { return std::span(entries).first(count); }
  bool has(NodeId owner) const { return std::ranges::count(all(), owner, &Entry::owner) != 0; }
  // The step, if there is just one and it is no port.
  Index only() const {
    return count == 1 && entries[0].owner != NodeId::none ? entries[0].step : kNoIndex;
  }

  std::array<Entry, 3> entries;
  std::size_t count = 0;
};

// Unlinked operators that are connected to each other.
struct Island {
  int side = 0;
  std::vector<Index> instances;
  std::vector<Index> principals;           // Those that do more than scale or move data.
  std::array<std::set<Index>, 2> borders;  // The groups upstream and downstream.
};

bool is_conversion(const Step& step) { return step.name.ends_with(names::kQuantize); }

class Linker {
 public:
  Linker(const FlatGraphs& graphs, const Anchors& anchors, Lowering& lowering)
      : graphs_(graphs), anchors_(anchors), lowering_(lowering), fingerprints_(graphs) {}
  void run();

 private:
  struct Counterpart {
    Index step = kNoIndex;  // In the other graph.
    bool is_guess = false;
  };
  struct Choice {
    Index neighbour = kNoIndex;  // A linked step, whose counterpart the operator joins.
    bool is_guess = false;
  };
  using Rule = Choice (Linker::*)(int side, const Instance& instance);

  const Step& step(int side, Index index) const { return graphs_[side].steps[index]; }
  const Instance& instance_of(int side, Index index) const {
    return graphs_[side].instances[step(side, index).instance];
  }
  Index other(int side, Index index) const { return counterparts_[side][index].step; }
  bool is_free(int side, Index index) const {
    return other(side, index) == kNoIndex && step(side, index).level != Level::port;
  }
  const Step& last_of(int side, const Instance& instance) const {
    return step(side, instance.end_step - 1);
  }
  std::span<const Step> steps_of(int side, const Instance& instance) const {
    return std::span(graphs_[side].steps)
        .subspan(instance.first_step, instance.end_step - instance.first_step);
  }
  void add_link(int side, Index own, Index counterpart, Anchor how);
  void attach(int side, const Instance& instance, Index counterpart, bool is_guess);
  void link_anchors();
  void look_around(int side);
  Reach reach_of(const Instance& instance, bool is_down) const;
  void apply(int side, Rule rule);

  Choice enclosing(int side, const Instance& instance);
  Choice helped(int side, const Instance& instance);
  Choice absorbing(int side, const Instance& instance);
  Choice absorbing_view(const Step& own, Index above, Index below);
  Choice folding(const Instance& instance, Index above, Index below);
  Choice reading(int side, const Instance& instance);
  bool has_spare(int side, Index neighbour, std::string_view name) const;
  bool is_quantized(Index index) const;
  bool shares_weight(const Instance& earlier, const Instance& later) const;
  bool has_free_view(Index neighbour, bool is_down) const;
  bool has_shape_near(Index start, Hash shape, bool is_down) const;

  void add_to_island(Island& island, int side, Index index,
                     const std::function<Index(Index)>& group_of) const;
  std::vector<Island> islands() const;
  void link_islands();
  void link_island_pair(const Island& a, const Island& b);
  void list_folded();

  const FlatGraphs& graphs_;
  const Anchors& anchors_;
  Lowering& lowering_;
  Fingerprints fingerprints_;
  std::array<std::vector<Counterpart>, 2> counterparts_;
  std::array<std::vector<Reach>, 2> reaches_;  // Up and down, for the side that is being linked.
};

void Linker::add_link(int side, Index own, Index counterpart, Anchor how) {
  Link link{.level = step(side, own).level, .found_by = how.found_by, .is_guess = how.is_guess};
  for (const int each : {0, 1}) {
    const Instance& instance = instance_of(each, each == side ? own : counterpart);
    link.nodes[each] = instance.node;
    link.owners[each] = instance.owner;
  }
  link.is_anchor = how.partner != kNoIndex;
  if (how.is_secondary) link.secondary_side = side;
  lowering_.links.push_back(link);
}

void Linker::attach(int side, const Instance& instance, Index counterpart, bool is_guess) {
  for (Index index = instance.first_step; index < instance.end_step; ++index)
    counterparts_[side][index] = {counterpart, is_guess};
  add_link(side, instance.end_step - 1, counterpart,
           {.found_by = is_guess ? Evidence::position : Evidence::structure, .is_guess = is_guess});
}

void Linker::link_anchors() {
  for (const int side : {0, 1}) {
    counterparts_[side].resize(graphs_[side].steps.size());
    for (const Instance& instance : graphs_[side].instances) {
      Counterpart latest;
      for (Index index = instance.first_step; index < instance.end_step; ++index) {
        const Anchor& anchor = anchors_[side][index];
        if (anchor.partner == kNoIndex) continue;
        if (side == 1 || anchor.is_secondary) add_link(side, index, anchor.partner, anchor);
        if (latest.step == kNoIndex) latest = {anchor.partner, anchor.is_guess};
      }
      // A step without an anchor goes with the one before it.
      for (Index index = instance.first_step; index < instance.end_step; ++index) {
        if (const Anchor& anchor = anchors_[side][index]; anchor.partner != kNoIndex)
          latest = {anchor.partner, anchor.is_guess};
        counterparts_[side][index] = latest;
      }
    }
  }
}

void Linker::look_around(int side) {
  const auto count = static_cast<Index>(graphs_[side].steps.size());
  const auto gather = [&](bool is_down, Index index) {
    const Step& own = step(side, index);
    for (const Index next : is_down ? own.users : own.operands) {
      if (own.is_variable() != step(side, next).is_variable() && (own.is_variable() || !is_down))
        continue;
      Reach& reach = reaches_[is_down ? 1 : 0][index];
      if (is_free(side, next)) {
        reach.add(reaches_[is_down ? 1 : 0][next]);
      } else {
        const bool is_port = step(side, next).level == Level::port;
        reach.add(Reach::Entry{
            next, is_port ? NodeId::none : instance_of(1 - side, other(side, next)).owner});
      }
    }
  };
  for (std::vector<Reach>& reaches : reaches_) reaches.assign(count, {});
  for (Index index = 0; index < count; ++index) {
    if (is_free(side, index)) gather(false, index);
    if (is_free(side, count - 1 - index)) gather(true, count - 1 - index);
  }
}

Reach Linker::reach_of(const Instance& instance, bool is_down) const {
  Reach reach;
  for (Index index = instance.first_step; index < instance.end_step; ++index)
    reach.add(reaches_[is_down ? 1 : 0][index]);
  return reach;
}

// All choices are made before any takes effect.
void Linker::apply(int side, Rule rule) {
  look_around(side);
  std::vector<std::pair<const Instance*, Choice>> chosen;
  for (const Instance& instance : graphs_[side].instances) {
    const auto is_live = [](const Step& each) { return each.level != Level::dead; };
    if (!is_free(side, instance.first_step) ||
        std::ranges::none_of(steps_of(side, instance), is_live))
      continue;
    if (const Choice choice = (this->*rule)(side, instance); choice.neighbour != kNoIndex)
      chosen.emplace_back(&instance, choice);
  }
  for (const auto& [instance, choice] : chosen) {
    const Counterpart counterpart = counterparts_[side][choice.neighbour];
    attach(side, *instance, counterpart.step, choice.is_guess || counterpart.is_guess);
  }
}

// It lies between two parts of one operator.
Linker::Choice Linker::enclosing(int, const Instance& instance) {
  const Reach down = reach_of(instance, true);
  if (down.only() == kNoIndex || !reach_of(instance, false).has(down.entries[0].owner)) return {};
  return {down.only()};
}

// Whether the neighbour's counterpart has a step of this name that found no anchor.
bool Linker::has_spare(int side, Index neighbour, std::string_view name) const {
  if (neighbour == kNoIndex) return false;
  const Instance& counterpart = instance_of(1 - side, other(side, neighbour));
  for (Index index = counterpart.first_step; index < counterpart.end_step; ++index) {
    if (step(1 - side, index).name == name && anchors_[1 - side][index].partner == kNoIndex)
      return true;
  }
  return false;
}

// Follows a chain of free steps of the second graph from `start`, up to and with the linked step
// above it, or down to the last free one.
bool Linker::has_shape_near(Index start, Hash shape, bool is_down) const {
  constexpr int kMaxSteps = 16;
  Index index = start;
  for (int i = 0; i < kMaxSteps && (!is_down || is_free(1, index)); ++i) {
    if ((is_down || i > 0) && step(1, index).shape == shape) return true;
    if (!is_free(1, index)) break;
    const std::vector<Index>& next = is_down ? step(1, index).users : step(1, index).operands;
    const auto found =
        std::ranges::find_if(next, [&](Index each) { return step(1, each).is_variable(); });
    if (found == next.end()) break;
    index = *found;
  }
  return false;
}

// Whether the counterpart of a step of the second graph is next to a view without a sure anchor.
bool Linker::has_free_view(Index neighbour, bool is_down) const {
  if (neighbour == kNoIndex) return false;
  const Instance& earlier = instance_of(0, other(1, neighbour));
  return std::ranges::any_of(
      is_down ? last_of(0, earlier).users : step(0, earlier.first_step).operands, [&](Index next) {
        const Step& view = step(0, next);
        const Anchor& anchor = anchors_[0][next];
        return view.level == Level::layout && view.shape != view.operand_shape &&
               (anchor.partner == kNoIndex || anchor.is_guess);
      });
}

// In the later model. The earlier one's value lies somewhere on the way from the operator above to
// the one below. What comes before it finishes the first, and the rest prepares for the second.
Linker::Choice Linker::helped(int side, const Instance& instance) {
  const Step& own = last_of(side, instance);
  if (!own.is_variable() || is_conversion(own)) return {};
  const Index above = reach_of(instance, false).only();
  const Index below = reach_of(instance, true).only();
  const auto is_compound = [&](Index neighbour) {
    return neighbour != kNoIndex && instance_of(0, other(1, neighbour)).is_compound;
  };
  const Hash shape = above == kNoIndex ? 0 : last_of(0, instance_of(0, other(1, above))).shape;
  const bool is_past = shape == 0 || has_shape_near(instance.first_step, shape, false);
  const bool is_ahead = shape != 0 && has_shape_near(instance.end_step - 1, shape, true);
  const bool continues_below = below != kNoIndex && step(1, below).name == own.name;
  if (own.level != Level::layout) {
    if (own.name == names::kReduce && continues_below) return {below};
    const bool is_above = has_spare(side, above, own.name);
    if (is_above != has_spare(side, below, own.name)) return {is_above ? above : below};
    if (own.name == names::kPad || own.name == names::kSlice)
      return {is_compound(below) ? below : kNoIndex};
    if (is_compound(above) != is_compound(below)) return {is_compound(above) ? above : below};
    if (is_compound(above)) return {is_past ? below : above, true};
    // A division becomes a reciprocal and a product.
    return {own.name == names::kMul && continues_below ? below : kNoIndex, true};
  }
  // It may as well stand for a view of the earlier model that was moved or merged.
  const bool is_guess = has_free_view(above, true) || has_free_view(below, false);
  if (is_past == is_ahead && is_compound(above) == is_compound(below)) return {below, true};
  const bool is_with_above = is_past != is_ahead ? is_ahead : is_compound(above);
  return {is_with_above ? above : below, is_guess};
}

// Whether a step of the second graph gives integers, or its result is quantized next.
bool Linker::is_quantized(Index index) const {
  const Step& last = last_of(1, instance_of(1, index));
  const ElementTraits& element = traits(graphs_[1].model.type_of(last.value).element);
  const bool is_integer = element.encoding == Encoding::signed_integer ||
                          element.encoding == Encoding::unsigned_integer;
  return (is_integer && element.bits <= 16) || std::ranges::any_of(last.users, [&](Index user) {
           return step(1, user).name == names::kQuantize || step(1, user).name == names::kCast;
         });
}

// A factor or a normalization is folded into a product if that has other weights afterwards.
Linker::Choice Linker::folding(const Instance& instance, Index above, Index below) {
  const bool scales = std::ranges::count(steps_of(0, instance), names::kMul, &Step::name) != 0;
  for (const Index neighbour : {above, below}) {
    if (neighbour == kNoIndex) continue;
    const Instance& product = instance_of(0, neighbour);
    const Index partner = anchors_[0][product.first_step].partner;
    if (partner == kNoIndex || step(1, partner).level != Level::product ||
        step(1, partner).weight == ValueId::none)
      continue;
    const Instance& later = instance_of(1, partner);
    if (!scales) return {later.end_step - later.first_step > 1 ? neighbour : kNoIndex, true};
    const std::optional<bool> are_equal = fingerprints_.are_equal(product.first_step, partner);
    const bool leaves_bias =
        neighbour == above && later.end_step - later.first_step > 1 &&
        graphs_[0].model.side[instance.node].kind == OperatorKind::normalization;
    if (are_equal != true) return {neighbour, !are_equal && !leaves_bias};
  }
  return {};
}

// In the earlier model: a neighbour does its job too.
Linker::Choice Linker::absorbing(int side, const Instance& instance) {
  const Step& own = last_of(side, instance);
  const Reach down = reach_of(instance, true);
  const Index above = reach_of(instance, false).only();
  const Index below = down.only();
  const auto later = [&](Index neighbour) -> const Instance& {
    return instance_of(1, other(0, neighbour));
  };
  if (own.level == Level::soft || own.level == Level::hard) {
    for (const Index neighbour : {above, below}) {
      if (has_spare(side, neighbour, own.name)) return {neighbour};
    }
    // The fused activation is not this one, which the diff will report.
    if (above != kNoIndex &&
        graphs_[0].model.side[instance.node].kind == OperatorKind::activation &&
        later(above).end_step - later(above).first_step > 1 &&
        last_of(1, later(above)).level == Level::hard &&
        anchors_[1][later(above).end_step - 1].partner == kNoIndex)
      return {above};
    // A quantized result is clamped to its range anyway.
    if (own.name == names::kClamp)
      return {above != kNoIndex && is_quantized(other(0, above)) ? above : kNoIndex};
    if (own.name == names::kPad)
      return {below != kNoIndex && later(below).is_compound ? below : kNoIndex};
    return own.level == Level::soft && own.name != names::kSelect ? folding(instance, above, below)
                                                                  : Choice();
  }
  if (own.level != Level::layout || own.name == names::kCopy) return {};
  const Index first_below =
      down.count > 0 && down.entries[0].owner != NodeId::none ? down.entries[0].step : kNoIndex;
  if (has_spare(side, first_below, own.name)) return {first_below};
  if (own.name == names::kQuantize)
    return {above != kNoIndex && is_quantized(other(0, above)) ? above : kNoIndex};
  if (own.name == names::kDequantize) {
    const auto reader = std::ranges::find_if(down.all(), [&](const Reach::Entry& entry) {
      return entry.owner != NodeId::none &&
             (is_quantized(other(0, entry.step)) || later(entry.step).is_compound);
    });
    return {reader != down.all().end() ? reader->step : kNoIndex};
  }
  return absorbing_view(own, above, below);
}

Linker::Choice Linker::absorbing_view(const Step& own, Index above, Index below) {
  const auto later = [&](Index neighbour) -> const Instance& {
    return instance_of(1, other(0, neighbour));
  };
  // A fusion takes in the views around its operators.
  const auto is_fused = [&](Index neighbour) {
    return neighbour != kNoIndex && later(neighbour).owner != later(neighbour).node;
  };
  if (is_fused(below)) return {below};
  if (own.shape == own.operand_shape && own.name != names::kTranspose) return {};
  if (above != kNoIndex && last_of(1, later(above)).shape == own.shape) return {above};
  if (below != kNoIndex && last_of(1, later(below)).operand_shape == own.operand_shape)
    return {below};
  if (is_fused(above)) return {above, true};
  if (below != kNoIndex && later(below).is_compound) return {below, true};
  return {};
}

bool Linker::shares_weight(const Instance& earlier, const Instance& later) const {
  const Model& a = graphs_[0].model.side.model;
  const Model& b = graphs_[1].model.side.model;
  return std::ranges::any_of(a[earlier.node].inputs, [&](const Operand& own) {
    return own.value != ValueId::none && a[own.value].kind == Value::Kind::weight &&
           !is_generated_name(a[own.value].name) &&
           std::ranges::any_of(b[later.node].inputs, [&](const Operand& operand) {
             return operand.value != ValueId::none && b[operand.value].name == a[own.value].name;
           });
  });
}

// Constants that are computed for one operator alone.
Linker::Choice Linker::reading(int side, const Instance& instance) {
  const Step& own = last_of(side, instance);
  const Index below = reach_of(instance, true).only();
  if (side == 0 && !own.is_variable() && own.name == names::kQuantize)
    return {reach_of(instance, false).only()};
  if (own.is_variable() || below == kNoIndex || (side == 1 && is_conversion(own))) return {};
  if (own.reads_scale || (own.weight != ValueId::none && own.level == Level::constant_layout))
    return {below};
  if (side == 0)
    return {shares_weight(instance, instance_of(1, other(0, below))) ? below : kNoIndex};
  const bool is_simple = own.name == "full" || own.level == Level::constant_layout;
  return {below, !is_simple && !instance_of(0, other(1, below)).is_compound};
}

void Linker::add_to_island(Island& island, int side, Index index,
                           const std::function<Index(Index)>& group_of) const {
  const Step& own = step(side, index);
  island.side = side;
  const auto add_once = [&](std::vector<Index>& all) {
    if (all.empty() || all.back() != own.instance) all.push_back(own.instance);
  };
  add_once(island.instances);
  if (own.level <= Level::hard || own.level == Level::constant) add_once(island.principals);
  for (const bool is_down : {false, true}) {
    for (const Index next : is_down ? own.users : own.operands) {
      const bool is_same_kind = own.is_variable() == step(side, next).is_variable();
      if (!is_free(side, next) && (is_same_kind || (is_down && !own.is_variable())))
        island.borders[is_down ? 1 : 0].insert(group_of(next));
    }
  }
}

std::vector<Island> Linker::islands() const {
  // A group is a set of instances that are linked, directly or not. Ports count as instances.
  const auto size = static_cast<Index>(graphs_[0].steps.size());
  const auto key = [&](int side, Index index) {
    const bool is_port = step(side, index).level == Level::port;
    return (side == 0 ? 0 : size) + (is_port ? index : instance_of(side, index).first_step);
  };
  DisjointSets sets(size + graphs_[1].steps.size());
  const auto is_stranded = [&](int side, Index index) {
    return is_free(side, index) && step(side, index).level != Level::dead;
  };
  const auto for_each_step = [&](auto visit) {
    for (const int side : {0, 1}) {
      for (Index index = 0; index < graphs_[side].steps.size(); ++index) visit(side, index);
    }
  };
  for_each_step([&](int side, Index index) {
    const Index partner =
        step(side, index).level == Level::port ? anchors_[side][index].partner : other(side, index);
    if (partner != kNoIndex) sets.unite(key(side, index), key(1 - side, partner));
    for (const Index operand : step(side, index).operands) {
      if (is_stranded(side, index) && is_stranded(side, operand) &&
          step(side, index).is_variable() == step(side, operand).is_variable())
        sets.unite(key(side, index), key(side, operand));
    }
  });
  std::map<Index, Island> found;
  for_each_step([&](int side, Index index) {
    if (!is_stranded(side, index)) return;
    add_to_island(found[sets.find(key(side, index))], side, index,
                  [&](Index next) { return sets.find(key(side, next)); });
  });
  std::vector<Island> all;
  for (auto& [root, island] : found) {
    if (!island.principals.empty()) all.push_back(std::move(island));
  }
  return all;
}

// One operator takes the whole of the other island. If both have several, that is a guess.
void Linker::link_island_pair(const Island& a, const Island& b) {
  const bool is_first_single =
      a.principals.size() == 1 &&
      (b.principals.size() > 1 || graphs_[1].instances[b.principals[0]].is_known);
  const Island& single = is_first_single ? a : b;
  const Island& many = is_first_single ? b : a;
  const Instance& centre = graphs_[single.side].instances[single.principals.back()];
  const Step& result = last_of(single.side, centre);
  const bool has_size = std::ranges::any_of(many.instances, [&](Index index) {
    return last_of(many.side, graphs_[many.side].instances[index]).size == result.size;
  });
  const bool is_guess =
      single.principals.size() > 1 || a.borders != b.borders || (!has_size && result.is_size_exact);
  // One primitive in place of another is a replacement, and takes no helpers with it.
  const bool is_replaced = many.principals.size() == 1 && !centre.is_compound;
  for (const Index index : is_replaced ? many.principals : many.instances)
    attach(many.side, graphs_[many.side].instances[index], centre.end_step - 1, is_guess);
  const Index last = graphs_[many.side].instances[many.principals.back()].end_step - 1;
  for (const Index index : single.principals)
    attach(single.side, graphs_[single.side].instances[index], last, is_guess);
  if (is_replaced && centre.is_known && graphs_[many.side].instances[many.principals[0]].is_known) {
    for (Link& link : std::span(lowering_.links).last(1 + single.principals.size()))
      link.found_by = Evidence::position;
  }
}

void Linker::link_islands() {
  const std::vector<Island> all = islands();
  const auto is_variable = [&](const Island& island) {
    return last_of(island.side, graphs_[island.side].instances[island.principals[0]]).is_variable();
  };
  std::multimap<Index, std::size_t> feeding;
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const Index group : all[i].borders[1]) {
      if (all[i].side == 1) feeding.emplace(group, i);
    }
  }
  std::vector<bool> is_taken(all.size());
  for (const Island& a : all) {
    std::set<std::size_t> partners;
    for (const Index group : a.borders[1]) {
      constexpr std::size_t kMaxTried = 16;
      const auto [first, end] = feeding.equal_range(group);
      for (const auto& [unused, i] :
           std::ranges::subrange(first, end) | std::views::take(kMaxTried)) {
        const std::set<Index>& up = all[i].borders[0];
        const bool meets = up == a.borders[0] || std::ranges::any_of(up, [&](Index each) {
                             return a.borders[0].contains(each);
                           });
        if (a.side == 0 && meets && !is_taken[i] && is_variable(a) == is_variable(all[i]))
          partners.insert(i);
      }
    }
    if (partners.size() != 1) continue;
    is_taken[*partners.begin()] = true;
    link_island_pair(a, all[*partners.begin()]);
  }
}

// A computed constant is folded if what read it now reads a stored one.
void Linker::list_folded() {
  look_around(0);
  for (const Instance& instance : graphs_[0].instances) {
    const Step& own = last_of(0, instance);
    if (own.is_variable() || own.reads_scale || own.level == Level::dead ||
        !is_free(0, instance.first_step))
      continue;
    const auto is_linked = [&](Index operand) { return !is_free(0, operand); };
    if (own.level == Level::constant_layout && std::ranges::any_of(own.operands, is_linked))
      continue;
    const auto computes_it = [&](const Reach::Entry& entry) {
      if (entry.owner == NodeId::none) return false;
      return std::ranges::any_of(step(1, other(0, entry.step)).operands, [&](Index operand) {
        return step(1, operand).level == Level::constant && is_free(1, operand);
      });
    };
    const Reach down = reach_of(instance, true);
    if (std::ranges::none_of(down.all(), computes_it)) lowering_.folded.insert(instance.node);
  }
}

void Linker::run() {
  link_anchors();
  for (const int side : {0, 1}) apply(side, &Linker::enclosing);
  link_islands();
  apply(0, &Linker::absorbing);
  apply(1, &Linker::helped);
  for (const int side : {0, 1}) apply(side, &Linker::enclosing);
  for (const int side : {0, 1}) apply(side, &Linker::reading);
  list_folded();
}

}  // namespace

void link_nodes(const FlatGraphs& graphs, const Anchors& anchors, Lowering& lowering) {
  Linker(graphs, anchors, lowering).run();
}

}  // namespace irlens::matching
