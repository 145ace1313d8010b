// Follows the error along the second model's graph.

#include "compare/blame.h"

#include <algorithm>
#include <ranges>

#include "model/dataflow.h"
#include "model/element_type.h"

namespace irlens::comparing {
namespace {

constexpr std::size_t kNoPair = SIZE_MAX;

// Passes an Inflow through each node, and calls `at_value` with that of each input and result.
template <class AtValue>
void flow_through(const Program& program, AtValue at_value) {
  const Model& model = program.model;
  const std::vector<Arithmetic> arithmetic = arithmetic_of(program);
  std::vector<Inflow> flows(model.values().size());
  for (const Port& port : model[model.main_graph()].inputs)
    at_value(port.value, flows[row(port.value)]);
  for (const NodeId id : program.order) {
    Arithmetic own = arithmetic[row(id)];
    Inflow flow;
    bool reads_data = false;
    program.for_each_data_input(id, [&](ValueId value) {
      flow.include(flows[row(value)]);
      reads_data = reads_data || !program.is_constant[row(value)];
    });
    // Nothing flips where no error comes in, as in the making of a mask.
    if (!reads_data || (flow.level == 0 && flow.arithmetic.precision.each == 0))
      own.sensitivity = std::min(own.sensitivity, Sensitivity::bounded);
    own.products += flow.arithmetic.products;
    if (!program.only_moves(id) && !program.is_named(id, "concat")) flow.smallest = HUGE_VAL;
    flow.include({.arithmetic = own,
                  .coarsest = own.precision,
                  .normalizes = program.operators.kind(model[id]) == OperatorKind::normalization});
    for (const ValueId result : model[id].outputs) {
      if (result != ValueId::none) at_value(result, flows[row(result)] = flow);
    }
  }
}

// By value: its place among the pairs, or kNoPair.
std::vector<std::size_t> places_of(const std::vector<ValuePair>& pairs, const Model& model,
                                   ValueId ValuePair::* side) {
  std::vector<std::size_t> places(model.values().size(), kNoPair);
  for (std::size_t i = 0; i < pairs.size(); ++i) places[row(pairs[i].*side)] = i;
  return places;
}

Precision precision_of_dumps(const ValuePair& pair) {
  Precision found;
  for (const RealTensor& side : pair.measurement.sides) {
    if (side.quantization || traits(side.tensor->element).encoding == Encoding::floating)
      found = coarser(found, precision_of(side.tensor->element));
  }
  return found;
}

// A wrong pair looks like an error, but one that the values computed from it do not have.
std::vector<bool> contradicted_pairs(const std::vector<ValuePair>& pairs, const Program& program,
                                     const std::vector<Judgement>& judgements) {
  struct Outflow {
    double level = -1;  // The largest of the next compared values, if there is one.
    double noise = 0;
  };
  const Model& model = program.model;
  const std::vector<std::size_t> places = places_of(pairs, model, &ValuePair::b);
  std::vector<Outflow> flows(model.values().size());
  std::vector<bool> is_contradicted(pairs.size());
  for (const NodeId id : std::views::reverse(program.order)) {
    Outflow next;
    for (const ValueId result : model[id].outputs) {
      if (result == ValueId::none) continue;
      Outflow own = flows[row(result)];
      if (const std::size_t place = places[row(result)];
          place != kNoPair &&
          pairs[place].sums.reference() + static_cast<double>(pairs[place].is_broken()) > 0) {
        const ValuePair& pair = pairs[place];
        const double noise = (pair.stored ? 1.5 : 4) * judgements[place].coarsest.each;
        const double share = noise < 1e-3 ? 0.01 : 0.25;
        is_contradicted[place] = pair.trust != Trust::certain && !pair.is_output &&
                                 pair.level() > noise && own.level >= 0 &&
                                 own.level <= std::min(own.noise, noise) &&
                                 own.level < share * pair.level();
        if (!is_contradicted[place] && pair.trust != Trust::guess) own = {pair.level(), noise};
      }
      next = {std::max(next.level, own.level), std::max(next.noise, own.noise)};
    }
    program.for_each_data_input(id, [&](ValueId value) {
      flows[row(value)] = {std::max(flows[row(value)].level, next.level),
                           std::max(flows[row(value)].noise, next.noise)};
    });
  }
  return is_contradicted;
}

class Tracer {
 public:
  Tracer(Blame& blame, const Programs& programs, const Precision& at_least)
      : blame_(blame), programs_(programs), at_least_(at_least) {}

  void trace();
  void leave_out(const std::vector<bool>& is_unsure);
  std::vector<bool> doubted() const;
  void rank();

 private:
  Blame& blame_;
  const Programs& programs_;
  Precision at_least_;
};

void Tracer::trace() {
  const std::vector<ValuePair>& pairs = blame_.pairs;
  std::vector<std::size_t> places = places_of(pairs, programs_[0].model, &ValuePair::a);
  std::vector<Inflow> in_first(places.size());
  flow_through(programs_[0], [&](ValueId id, Inflow& flow) {
    if (places[row(id)] == kNoPair) return;
    in_first[row(id)] = {.arithmetic = {flow.arithmetic.precision}, .coarsest = flow.coarsest};
    flow = {.coarsest = flow.coarsest};
  });
  places = places_of(pairs, programs_[1].model, &ValuePair::b);
  blame_.judgements.assign(pairs.size(), {});

  flow_through(programs_[1], [&](ValueId id, Inflow& flow) {
    const std::size_t place = places[row(id)];
    if (place == kNoPair) return;
    const ValuePair& pair = pairs[place];
    const Precision dumped =
        pair.is_discrete ? Precision() : coarser(at_least_, precision_of_dumps(pair));
    flow.include(in_first[row(pair.a)]);
    flow.include({.arithmetic = {dumped}, .coarsest = dumped});
    blame_.judgements[place] = judge(pair, flow);
    flow = outflow(pair, place, flow, blame_.judgements[place]);
  });
}

std::vector<bool> Tracer::doubted() const {
  std::vector<bool> is_unsure = contradicted_pairs(blame_.pairs, programs_[1], blame_.judgements);
  for (std::size_t i = 0; i < is_unsure.size(); ++i) {
    const ValuePair& pair = blame_.pairs[i];
    const bool is_far = blame_.judgements[i].margin > 1 ||
                        pair.level() > std::min(0.5, blame_.judgements[i].coarsest.whole);
    if (pair.trust == Trust::guess && is_far && !pair.is_output) is_unsure[i] = true;
  }
  return is_unsure;
}

void Tracer::leave_out(const std::vector<bool>& is_unsure) {
  std::vector<ValuePair> kept;
  for (std::size_t i = 0; i < is_unsure.size(); ++i) {
    if (is_unsure[i]) {
      blame_.unsure.push_back(blame_.pairs[i].b);
    } else {
      kept.push_back(std::move(blame_.pairs[i]));
    }
  }
  blame_.pairs = std::move(kept);
}

// After a fault the error is no noise, and may grow faster than noise does. So a later suspect must
// stand out more.
void Tracer::rank() {
  constexpr double kSecondFault = 10;
  for (std::size_t i = 0; i < blame_.pairs.size(); ++i) {
    const Judgement& own = blame_.judgements[i];
    const double upstream = own.upstream_margin;
    const double needed = upstream == 0              ? 1
                          : upstream >= kClearMargin ? kSecondFault
                          : own.is_miscalibrated     ? 1
                                                     : 2 * upstream;
    if (own.margin > needed && (upstream < kClearMargin || blame_.pairs[i].trust == Trust::certain))
      blame_.suspects.push_back(i);
  }
  std::ranges::stable_sort(blame_.suspects, {}, [&](std::size_t i) {
    const Judgement& own = blame_.judgements[i];
    return std::tuple(own.upstream_margin >= kClearMargin, own.is_faint, -own.margin);
  });
}

}  // namespace

Blame assign_blame(std::vector<ValuePair> pairs, const Programs& programs,
                   const Precision& at_least) {
  Blame blame{std::move(pairs)};
  Tracer tracer(blame, programs, at_least);
  tracer.trace();
  tracer.leave_out(tracer.doubted());
  tracer.trace();
  tracer.rank();
  return blame;
}

}  // namespace irlens::comparing
