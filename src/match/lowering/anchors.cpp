// Patience diff, for graphs. Steps that are already paired cut both graphs into cells, and two
// steps are paired if a cell has them as its only ones with some label, or has equally many in a
// row. Each new pair cuts the cells further. Twins count as one step until the end.
#include "match/lowering/anchors.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <tuple>

#include "base/arithmetic.h"
#include "base/progress.h"
#include "dialects/format_traits.h"
#include "match/lowering/fingerprints.h"
#include "match/lowering/twins.h"
#include "model/metadata_keys.h"

namespace irlens::matching {
namespace {

// A round takes linear time, and real models need about ten at a level.
constexpr int kMaxRounds = 100;

// The nearest paired steps in one direction. A pair is known by its step in the first graph. Only
// the few closest are kept, which still can be computed from the neighbours' own.
class Frontier {
 public:
  // Smaller keys are closer.
  void add(std::uint64_t key) {
    const auto place = std::lower_bound(keys_.begin(), keys_.begin() + size_, key);
    if (place == keys_.end() || (place != keys_.begin() + size_ && *place == key)) return;
    size_ = std::min(size_ + 1, keys_.size());
    std::shift_right(place, keys_.begin() + size_, 1);
    *place = key;
  }
  void add(const Frontier& other) {
    for (const std::uint64_t key : other.keys()) add(key);
  }
  Hash hash() const {
    Hash hash = 1;
    for (const std::uint64_t key : keys()) hash = mix(hash, key);
    return hash;
  }
  bool meets(const Frontier& other) const {
    return (size_ == 0 && other.size_ == 0) ||
           std::ranges::find_first_of(keys(), other.keys()) != keys().end();
  }

 private:
  std::span<const std::uint64_t> keys() const { return std::span(keys_).first(size_); }

  std::array<std::uint64_t, 4> keys_{};
  std::size_t size_ = 0;
};

struct Surroundings {
  Frontier up;
  Frontier down;
  Frontier slots;   // As `down`, with the position among that step's operands.
  Index depth = 0;  // The most free steps of the current level on a path from `up`.
};

// What must be equal of two steps' surroundings. The rest must overlap.
enum class Cell : std::uint8_t { anywhere, both, up, down, slots };

// What must be equal of the steps themselves, besides their primitives.
enum class Label : std::uint8_t {
  weight_name,
  origin,
  source,
  value_name,
  sizes,  // Of the result and the weight.
  size,
  shapes,  // Of the operand and the result.
  shape,
  primitive,
  whole_operator,  // Steps that are a part of an operator are passed over.
  any_view,        // The shape, whatever the primitive.
};

struct Pass {
  Label label;
  Cell cell;
};

std::vector<Pass> passes_for(Level level) {
  using enum Label;
  std::vector<Pass> passes;
  const auto add = [&](std::initializer_list<Label> labels, std::initializer_list<Cell> cells) {
    for (const Label label : labels) {
      for (const Cell cell : cells) passes.push_back({label, cell});
    }
  };
  const auto all = {Cell::both, Cell::slots, Cell::up, Cell::down};
  if (level == Level::product) add({weight_name}, {Cell::anywhere});
  if (level <= Level::hard) add({origin, source}, {Cell::anywhere});
  if (level == Level::product) add({sizes}, all);
  if (level == Level::layout || level == Level::constant_layout) {
    add({shapes}, all);
    add({value_name}, {Cell::both});
    add({shape}, all);
    add({any_view, size}, {Cell::both});
  } else {
    add({size}, all);
    add({primitive, whole_operator}, {Cell::both, Cell::slots});
    add({primitive}, {Cell::up, Cell::down});
    add({value_name}, {Cell::both});
  }
  return passes;
}

Evidence evidence_of(Label label) {
  if (label == Label::weight_name) return Evidence::weight;
  if (label == Label::value_name) return Evidence::value;
  return label == Label::origin ? Evidence::origin : Evidence::structure;
}

bool has_ordered_operands(const Step& step) {
  return step.name != primitives::kAdd && step.name != primitives::kMul && step.name != "and" &&
         step.name != primitives::kClamp;
}

bool differ_in_size(const Step& a, const Step& b) {
  return a.is_size_exact && b.is_size_exact && a.size != b.size;
}

class AnchorFinder {
 public:
  explicit AnchorFinder(const FlatGraphs& graphs) : graphs_(graphs), fingerprints_(graphs) {
    for (const int side : {0, 1}) {
      anchors_[side].resize(graphs[side].steps.size());
      around_[side].resize(graphs[side].steps.size());
      twins_[side] = twins_of(graphs[side]);
    }
  }
  Anchors run(const std::vector<std::array<Index, 2>>& outputs) &&;

 private:
  struct Candidate {
    Hash key;
    int side;
    Index depth;
    Index step;

    auto operator<=>(const Candidate&) const = default;
  };
  using Row = std::span<const Candidate>;

  const Step& step(int side, Index index) const { return graphs_[side].steps[index]; }
  bool is_paired(int side, Index index) const { return anchors_[side][index].partner != kNoIndex; }
  void pair(Index a, Index b, Evidence found_by, bool is_guess = false);
  void pair_ports(Index a, Index b);
  void look_up(int side, Index index, Level level);
  void look_down(int side, Index index);
  void look_around(Level level);
  Hash label_of(int side, Index index, Label label) const;
  std::vector<Candidate> candidates(Level level, const Pass& pass) const;
  bool may_pair(Index a, Index b, Cell cell) const;
  bool pair_in_order(Row a, Row b, const Pass& pass, bool guesses);
  bool pair_by_values(Row a, Row b);
  bool for_each_bucket(Level level, const Pass& pass, const std::function<bool(Row, Row)>& visit);
  bool match_once(Level level, const std::vector<Pass>& passes);
  bool has_other_sizes();
  bool has_other_products();
  void verify();

  const FlatGraphs& graphs_;
  Fingerprints fingerprints_;
  Anchors anchors_;
  bool are_related_ = true;
  bool ignores_sizes_ = false;
  std::array<Buckets<Index>, 2> twins_;
  std::array<std::vector<Index>, 2> free_;  // In topological order, and only the first of twins.
  std::array<std::vector<Surroundings>, 2> around_;
};

void AnchorFinder::pair(Index a, Index b, Evidence found_by, bool is_guess) {
  anchors_[0][a] = {b, found_by, is_guess};
  anchors_[1][b] = {a, found_by, is_guess};
}

void AnchorFinder::pair_ports(Index a, Index b) {
  if (a != kNoIndex && b != kNoIndex) pair(a, b, Evidence::structure);
}

// Data and constants are kept apart, since a compiler may have folded the constants.
void AnchorFinder::look_up(int side, Index index, Level level) {
  Surroundings& own = around_[side][index] = {};
  for (Index operand : step(side, index).operands) {
    operand = step(side, operand).twin;
    if (step(side, operand).is_variable() != step(side, index).is_variable()) continue;
    if (is_paired(side, operand)) {
      own.up.add(kNoIndex - (side == 0 ? operand : anchors_[1][operand].partner));
      continue;
    }
    own.up.add(around_[side][operand].up);
    own.depth = std::max(own.depth, around_[side][operand].depth);
  }
  if (step(side, index).level == level) ++own.depth;
}

void AnchorFinder::look_down(int side, Index index) {
  Surroundings& own = around_[side][index];
  const bool is_variable = step(side, index).is_variable();
  for (const Index twin : twins_[side][index]) {
    for (const Index reader : step(side, twin).users) {
      const Index user = step(side, reader).twin;
      if (is_variable && !step(side, user).is_variable()) continue;
      if (!is_paired(side, user)) {
        own.down.add(around_[side][user].down);
        own.slots.add(around_[side][user].slots);
        continue;
      }
      const std::uint64_t key = side == 0 ? user : anchors_[1][user].partner;
      own.down.add(key);
      constexpr std::size_t kMaxSlots = 256;
      std::uint64_t slot = 0;
      for (const Index operand : step(side, reader).operands | std::views::take(kMaxSlots)) {
        if (operand == twin || !has_ordered_operands(step(side, reader))) break;
        if (step(side, operand).is_variable() == is_variable) ++slot;
      }
      own.slots.add((key << 32U) + slot);
    }
  }
}

void AnchorFinder::look_around(Level level) {
  checkpoint();
  for (const int side : {0, 1}) {
    std::erase_if(free_[side], [&](Index index) { return is_paired(side, index); });
    for (const Index index : free_[side]) look_up(side, index, level);
    for (const Index index : std::views::reverse(free_[side])) look_down(side, index);
  }
}

// 0 if the step has no such label.
Hash AnchorFinder::label_of(int side, Index index, Label label) const {
  const FlatGraph& graph = graphs_[side];
  const Step& own = graph.steps[index];
  const Instance& instance = graph.instances[own.instance];
  const Features& features = graph.model.side[instance.node];
  const auto with = [&](Hash more) {
    return more == 0 ? 0 : mix(std::hash<std::string_view>()(own.name), more);
  };
  switch (label) {
    case Label::weight_name:
      return with(features.weight_name);
    case Label::origin: {
      const auto* name = find<std::string_view>(graph.node_of(index).metadata, keys::kOpName);
      return with(name == nullptr ? 0 : std::hash<std::string_view>()(*name));
    }
    case Label::source:
      return with(features.source_location);
    case Label::value_name: {
      const Model& model = graph.model.side.model;
      const bool has_name = own.value != ValueId::none && !traits_of(model).values_are_numbered;
      return with(has_name ? std::hash<std::string_view>()(model[own.value].name) : 0);
    }
    case Label::sizes:
      return own.weight == ValueId::none
                 ? 0
                 : with(mix(own.size, graph.model.type_of(own.weight).element_count().value_or(0)));
    case Label::size:
      return with(ignores_sizes_ ? 1 : own.size);
    case Label::shapes:
      return with(own.shape == 0 ? 0 : mix(own.shape, own.operand_shape));
    case Label::shape:
      return with(own.shape);
    case Label::primitive:
      return with(1);
    case Label::whole_operator:
      return with(instance.end_step - instance.first_step == 1 ? 1 : 0);
    case Label::any_view:
      return own.name.ends_with(primitives::kQuantize) || own.shape == own.operand_shape
                 ? 0
                 : own.shape;
  }
  return 0;
}

std::vector<AnchorFinder::Candidate> AnchorFinder::candidates(Level level, const Pass& pass) const {
  std::vector<Candidate> all;
  for (const int side : {0, 1}) {
    for (const Index index : free_[side]) {
      if (step(side, index).level != level) continue;
      Hash key = label_of(side, index, pass.label);
      if (key == 0) continue;
      const Surroundings& own = around_[side][index];
      if (pass.cell == Cell::both || pass.cell == Cell::up) key = mix(key, own.up.hash());
      if (pass.cell == Cell::both || pass.cell == Cell::down) key = mix(key, own.down.hash());
      if (pass.cell == Cell::slots) key = mix(key, own.slots.hash());
      all.push_back({key, side, own.depth, index});
    }
  }
  std::ranges::sort(all);
  return all;
}

bool AnchorFinder::may_pair(Index a, Index b, Cell cell) const {
  const Step& x = step(0, a);
  const Step& y = step(1, b);
  if (!ignores_sizes_ && differ_in_size(x, y)) return false;
  const Surroundings& first = around_[0][a];
  const Surroundings& second = around_[1][b];
  return cell == Cell::anywhere || (first.up.meets(second.up) && first.down.meets(second.down));
}

// Steps of one depth lie side by side, so nothing says which is which.
bool AnchorFinder::pair_in_order(Row a, Row b, const Pass& pass, bool guesses) {
  if (a.size() != b.size() || (pass.cell == Cell::anywhere && a.size() > 1)) return false;
  const auto follows = [](Row row, std::size_t i) {
    return i == 0 || i == row.size() || row[i].depth != row[i - 1].depth;
  };
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (follows(a, i) != follows(b, i)) return false;
  }
  bool has_paired = false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const bool is_alone = follows(a, i) && follows(a, i + 1);
    if ((!is_alone && !guesses) || !may_pair(a[i].step, b[i].step, pass.cell)) continue;
    const Evidence found_by = is_alone ? evidence_of(pass.label) : Evidence::order;
    // Such a view does the work of several, and may as well be a helper of a neighbour.
    const bool is_merged = step(0, a[i].step).level == Level::layout &&
                           pass.label != Label::shapes && pass.label != Label::value_name &&
                           !step(0, a[i].step).name.ends_with(primitives::kQuantize);
    pair(a[i].step, b[i].step, found_by, !is_alone || is_merged);
    has_paired = true;
  }
  return has_paired;
}

bool AnchorFinder::pair_by_values(Row a, Row b) {
  std::array<std::vector<Index>, 2> steps;
  for (const Row row : {a, b}) {
    for (const Candidate& each : row) steps[each.side].push_back(each.step);
  }
  const std::vector<std::array<Index, 2>> found = fingerprints_.pairs_among(steps);
  for (const auto [x, y] : found) pair(x, y, Evidence::weight_values);
  return !found.empty();
}

bool AnchorFinder::for_each_bucket(Level level, const Pass& pass,
                                   const std::function<bool(Row, Row)>& visit) {
  const std::vector<Candidate> all = candidates(level, pass);
  bool has_paired = false;
  for (auto start = all.begin(); start != all.end();) {
    const auto end =
        std::find_if(start, all.end(), [&](const Candidate& c) { return c.key != start->key; });
    const auto middle = std::find_if(start, end, [](const Candidate& c) { return c.side == 1; });
    if (start != middle && middle != end && visit({start, middle}, {middle, end}))
      has_paired = true;
    start = end;
  }
  return has_paired;
}

// Reading weights is slow, so it comes after all that the structure can tell.
bool AnchorFinder::match_once(Level level, const std::vector<Pass>& passes) {
  look_around(level);
  const auto in_order = [&](const Pass& pass, bool guesses) {
    return for_each_bucket(level, pass,
                           [&](Row a, Row b) { return pair_in_order(a, b, pass, guesses); });
  };
  if (std::ranges::any_of(passes, [&](const Pass& pass) { return in_order(pass, false); }))
    return true;
  if (level != Level::hard) return false;
  return for_each_bucket(Level::product, {Label::sizes, Cell::anywhere},
                         [&](Row a, Row b) { return pair_by_values(a, b); });
}

// Whether most products whose weights have the same name differ in size, as they do in two exports
// of one model with different batches.
bool AnchorFinder::has_other_sizes() {
  std::ptrdiff_t lead = 0;
  for_each_bucket(Level::product, {Label::weight_name, Cell::anywhere}, [&](Row a, Row b) {
    if (a.size() == 1 && b.size() == 1)
      lead += differ_in_size(step(0, a[0].step), step(1, b[0].step)) ? 1 : -1;
    return false;
  });
  return lead > 0;
}

// Two transformers have much the same structure. They are told apart if some products have no
// partner, and no paired ones have the same weights.
bool AnchorFinder::has_other_products() {
  constexpr std::size_t kSampled = 16;
  std::array<bool, 2> has_free{};
  std::vector<Index> paired;
  for (const int side : {0, 1}) {
    for (Index index = 0; index < graphs_[side].steps.size(); ++index) {
      const Step& own = step(side, index);
      if (own.level != Level::product || own.twin != index || own.weight == ValueId::none) continue;
      has_free[side] = has_free[side] || !is_paired(side, index);
      if (side == 0 && is_paired(0, index)) paired.push_back(index);
    }
  }
  if (!has_free[0] || !has_free[1] || paired.empty()) return false;
  // A convolution's weights change when a normalization is folded into it.
  std::erase_if(paired, [&](Index a) {
    return graphs_[0].model.side[graphs_[0].instances[step(0, a).instance].node].kind ==
           OperatorKind::convolution;
  });
  return paired.size() > 1 &&
         std::ranges::all_of(paired | std::views::take(kSampled), [&](Index a) {
           return fingerprints_.are_equal(a, anchors_[0][a].partner) == false;
         });
}

// A pair is a guess unless it has a paired neighbour in common both upstream and downstream. If
// most products have no partner, the models are unrelated, and what agrees does so by chance.
void AnchorFinder::verify() {
  std::array<std::size_t, 2> totals{};
  std::size_t paired = 0;
  look_around(Level::hard);
  for (const int side : {0, 1}) {
    for (Index index = 0; index < graphs_[side].steps.size(); ++index) {
      const Step& own = step(side, index);
      if (own.twin != index || own.level == Level::port || own.level > Level::hard) continue;
      if (graphs_[side].instances[own.instance].is_known) ++totals[side];
      if (!is_paired(side, index)) continue;
      look_up(side, index, Level::hard);
      look_down(side, index);
      if (side == 0) ++paired;
    }
  }
  are_related_ = 2 * paired >= std::ranges::min(totals) && !has_other_products();
  for (Index a = 0; a < graphs_[0].steps.size(); ++a) {
    const Anchor anchor = anchors_[0][a];
    if (anchor.partner == kNoIndex) continue;
    const bool is_proven =
        anchor.found_by != Evidence::structure || step(0, a).level == Level::port;
    if (!is_proven && !may_pair(a, anchor.partner, Cell::both))
      pair(a, anchor.partner, anchor.found_by, true);
  }
}

Anchors AnchorFinder::run(const std::vector<std::array<Index, 2>>& outputs) && {
  for (std::size_t i = 0; i < graphs_[0].inputs.size(); ++i)
    pair_ports(graphs_[0].inputs[i], graphs_[1].inputs[i]);
  for (const auto [a, b] : outputs) pair_ports(graphs_[0].outputs[a], graphs_[1].outputs[b]);
  for (const int side : {0, 1}) {
    for (Index index = 0; index < graphs_[side].steps.size(); ++index) {
      if (step(side, index).twin == index && step(side, index).level != Level::dead)
        free_[side].push_back(index);
    }
  }
  ignores_sizes_ = has_other_sizes();
  const auto match = [&](Level level) {
    const std::vector<Pass> passes = passes_for(level);
    int rounds = 0;
    while (rounds < kMaxRounds && match_once(level, passes)) ++rounds;
    return rounds > 0;
  };
  // Each of the first two levels cuts cells for the other.
  const auto match_skeleton = [&] {
    match(Level::product);
    for (int i = 0; i < 4 && match(Level::hard) && match(Level::product);) ++i;
  };
  match_skeleton();
  // Parallel branches that nothing tells apart.
  for (const Level level : {Level::product, Level::hard}) {
    const Pass pass{Label::size, Cell::both};
    look_around(level);
    if (for_each_bucket(level, pass, [&](Row a, Row b) { return pair_in_order(a, b, pass, true); }))
      match_skeleton();
  }
  verify();
  for (const Level level : {Level::soft, Level::layout, Level::constant, Level::constant_layout})
    match(level);
  match(Level::constant);
  // A helper of the operator above may repeat a view.
  look_around(Level::layout);
  for_each_bucket(Level::layout, {Label::shapes, Cell::both}, [&](Row a, Row b) {
    if (a.size() == 1) pair(a[0].step, b.back().step, Evidence::order, true);
    return false;
  });
  for (std::vector<Anchor>& side : anchors_) {
    for (Anchor& anchor : side) anchor.is_guess = anchor.is_guess || !are_related_;
  }
  spread_over_twins(graphs_, twins_, anchors_);
  return std::move(anchors_);
}

}  // namespace

Anchors find_anchors(const FlatGraphs& graphs, const std::vector<std::array<Index, 2>>& outputs) {
  return AnchorFinder(graphs).run(outputs);
}

}  // namespace irlens::matching
