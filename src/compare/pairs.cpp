#include "compare/pairs.h"

#include <algorithm>
#include <set>

#include "base/parallel.h"
#include "base/progress.h"
#include "irlens/error.h"
#include "model/element_type.h"

namespace irlens::comparing {
namespace {

// Models fill masks with -10000 or less. An output may really be that low.
constexpr double kInnerMask = -9900;
constexpr double kOutputMask = -1e30;

bool holds_integers(const dumps::DumpedTensor& tensor) {
  return traits(tensor.element).encoding != Encoding::floating;
}

std::shared_ptr<const dumps::DumpedTensor> stored_weight(const Model& model, ValueId id) {
  const Tensor& weight = model[model[id].tensor];
  const ElementTraits& element = traits(weight.type.element);
  if (element.encoding != Encoding::floating || element.bits < 8 || !weight.type.element_count() ||
      weight.sparse_values != TensorId::none)
    return nullptr;
  auto tensor = std::make_shared<dumps::DumpedTensor>(weight.type.element, element.bits / 8);
  std::vector<std::int64_t> dims(weight.type.dims.size());
  std::ranges::transform(weight.type.dims, dims.begin(), &Dim::size);
  tensor->set_dims(std::move(dims));
  tensor->open = [&model, id] { return std::make_shared<Source>(model.read(model[id].tensor)); };
  return tensor;
}

// Integers that stand for real numbers by a scale that irlens does not know can be compared only
// with their like.
enum class Meaning : std::uint8_t { real, scaled, discrete };

Meaning meaning_of(const Program& program, ValueId id, const RealTensor& real) {
  if (!holds_integers(*real.tensor) || real.quantization) return Meaning::real;
  const auto scales = [&](NodeId node) {
    return node != NodeId::none &&
           (program.is_named(node, "quantize") ||
            program.operators.kind(program.model[node]) == OperatorKind::matmul ||
            program.operators.kind(program.model[node]) == OperatorKind::convolution);
  };
  const ValueId root = program.roots[row(id)];
  const bool is_converted =
      root != id && traits(program.model[root].type.element).encoding == Encoding::floating;
  return scales(program.model[id].producer) || is_converted || program.is_constant[row(root)]
             ? Meaning::scaled
             : Meaning::discrete;
}

class PairChooser {
 public:
  PairChooser(const Programs& programs, const std::array<const dumps::Run*, 2>& runs,
              std::optional<Tolerance> tolerance)
      : programs_(programs), runs_(runs), tolerance_(tolerance) {
    const Model& model = programs[1].model;
    for (const Port& port : model[model.main_graph()].outputs)
      returned_.insert(programs[1].roots[row(port.value)]);
  }

  /// Each candidate in each layout, not yet measured.
  std::vector<ValuePair> options(const Candidates& candidates) const {
    std::vector<ValuePair> all;
    for (const Candidate& candidate : candidates.all) add_options(all, candidates, candidate);
    return all;
  }

 private:
  RealTensor real_tensor(std::size_t side, ValueId id, const dumps::DumpedTensor* tensor) const {
    return {tensor,
            holds_integers(*tensor) ? programs_[side].quantizations[row(id)] : std::nullopt};
  }

  void add_options(std::vector<ValuePair>& all, const Candidates& of,
                   const Candidate& candidate) const {
    ValuePair pair{candidate.a, of.b, candidate.trust, of.is_output};
    pair.is_returned = returned_.contains(programs_[1].roots[row(pair.b)]);
    const dumps::DumpedTensor* first = runs_[0]->of(pair.a);
    if (first == nullptr) first = (pair.stored = stored_weight(programs_[0].model, pair.a)).get();
    if (first == nullptr) return;
    auto& sides = pair.measurement.sides;
    sides = {real_tensor(0, pair.a, first), real_tensor(1, pair.b, runs_[1]->of(pair.b))};
    sides[1].clamp = candidate.clamp;
    const std::array meanings{meaning_of(programs_[0], pair.a, sides[0]),
                              meaning_of(programs_[1], pair.b, sides[1])};
    if (meanings[0] != meanings[1]) {
      if (std::ranges::count(meanings, Meaning::scaled) != 0 &&
          holds_integers(*first) != holds_integers(pair.tensor(1)))
        return;
      if (!of.is_output) pair.trust = Trust::guess;
    }
    pair.is_discrete = meanings[0] != Meaning::real && meanings[1] != Meaning::real &&
                       (meanings[0] == Meaning::discrete || first->width != 1) &&
                       std::ranges::count(meanings, Meaning::scaled) == 0;
    pair.measurement.mask = holds_integers(*first) ? -HUGE_VAL
                            : of.is_output         ? kOutputMask
                                                   : kInnerMask;
    if (of.is_output) pair.measurement.tolerance = tolerance_;
    pair.shapes_differ = first->count() != pair.tensor(1).count();
    if (pair.shapes_differ || first->count() == 0) {
      if (pair.trust == Trust::certain && all.empty()) all.push_back(pair);
      return;
    }
    for (Alignment& alignment : alignments(*first, pair.tensor(1), candidate.keeps_order)) {
      pair.is_transposed = alignment.size() > 1;
      pair.measurement.alignment = std::move(alignment);
      all.push_back(pair);
      if (candidate.is_fixed) break;
    }
  }

  const Programs& programs_;
  std::array<const dumps::Run*, 2> runs_;
  std::optional<Tolerance> tolerance_;
  std::set<ValueId> returned_;
};

// A later option must be clearly better, since noise alone makes some a little so.
ValuePair best_of(std::vector<ValuePair>& options, bool should_keep_order) {
  constexpr double kGoodEnough = 0.02;
  constexpr double kClearlyBetter = 0.4;
  std::size_t best = 0;
  if (options[0].shapes_differ || options[0].tensor(1).count() == 0) return options[0];
  for (std::size_t i = 0; options.size() > 1 && i < options.size(); ++i) {
    ValuePair& option = options[i];
    option.sums = measure_sample(option.measurement);
    if (option.sums.spread() == 0) option.sums = measure(option.measurement);
    if (option.sums.relative() < kClearlyBetter * options[best].sums.relative()) best = i;
    if (options[best].sums.relative() < kGoodEnough) break;
  }
  ValuePair& pair = options[best];
  pair.sums = measure(pair.measurement);
  pair.is_rearranged = best != 0 && should_keep_order;
  return pair;
}

}  // namespace

double ValuePair::level() const {
  if (is_broken()) return std::max(1.0, sums.relative());
  return is_discrete ? sums.root_mean(static_cast<double>(sums.differing)) : sums.relative();
}

std::vector<ValuePair> measure_pairs(const Proposal& proposal, const Programs& programs,
                                     const std::array<const dumps::Run*, 2>& runs,
                                     std::optional<Tolerance> tolerance) {
  constexpr std::size_t kBatch = 256;
  const PairChooser chooser(programs, runs, tolerance);
  std::vector<ValuePair> pairs;
  for (std::span rest(proposal.values); !rest.empty();
       rest = rest.subspan(std::min(kBatch, rest.size()))) {
    const std::span batch = rest.first(std::min(kBatch, rest.size()));
    std::vector<std::vector<ValuePair>> options(batch.size());
    std::ranges::transform(batch, options.begin(),
                           [&](const Candidates& each) { return chooser.options(each); });
    const auto choose = [&](std::size_t i) {
      options[i] = {best_of(options[i], batch[i].all[0].keeps_order)};
    };
    in_parallel(batch.size(), [&](std::size_t i) {
      if (!options[i].empty() && !options[i][0].stored) choose(i);
    });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      checkpoint(kBatch);
      if (options[i].empty()) continue;
      // The weights of a live model can be read only on this thread, and a file's may be missing.
      try {
        if (options[i][0].stored) choose(i);
      } catch (const Error&) {
        continue;
      }
      pairs.push_back(std::move(options[i][0]));
    }
  }
  return pairs;
}

}  // namespace irlens::comparing
