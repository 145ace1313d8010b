#include "irlens/compare.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "compare/culprits.h"
#include "compare/evidence.h"
#include "model/dataflow.h"
#include "model/names.h"

namespace irlens {
namespace comparing {
namespace {

using Verdict = RunComparison::Verdict;

ValueError error_of(const ValuePair& pair, const Judgement& judgement) {
  const Sums& sums = pair.sums;
  ValueError error{.a = pair.a,
                   .b = pair.b,
                   .is_output = pair.is_output,
                   .non_finite = sums.non_finite(),
                   .saturated = sums.saturated,
                   .explained = judgement.explained,
                   .from = judgement.from};
  if (sums.count == 0) return error;
  error.largest = sums.largest;
  error.relative = sums.relative();
  error.sqnr = 0 - (20 * std::log10(sums.relative()));
  if (sums.squares[0] > 0 && sums.squares[1] > 0) error.cosine = sums.cosine();
  return error;
}

// One run of each model.
class RunJudge {
 public:
  RunJudge(const matching::Matching& matching, const Programs& programs,
           const CompareOptions& options)
      : matching_(matching),
        programs_(programs),
        options_(options),
        b_(programs[1].model),
        result_{&programs[0].model, &b_} {}

  RunComparison judge(RunComparison::Evidence& evidence) &&;

 private:
  Precision assumed_precision(const std::vector<ValuePair>& pairs);
  bool is_input(const ValuePair& pair) const { return b_[pair.b].producer == NodeId::none; }
  void require_same_inputs() const;
  void blame_noisiest_before(std::size_t output);
  std::string where_it_comes_in() const;
  void judge_outputs();
  void decide(const Proposal& proposal);
  void add_warnings();
  void add_advice();
  std::string name_of(const ValuePair& pair) const { return in_quotes(b_[pair.b].name); }

  const matching::Matching& matching_;
  const Programs& programs_;
  const CompareOptions& options_;
  const Model& b_;
  RunComparison result_;
  Blame blame_;
  std::string failure_;  // Why the outputs fail by themselves.
};

Precision RunJudge::assumed_precision(const std::vector<ValuePair>& pairs) {
  if (options_.precision != ElementType::unknown) return precision_of(options_.precision);
  const ElementType found = precision_in_disguise(pairs);
  if (found != ElementType::unknown)
    result_.notes.push_back(concat("One run's float32 tensors hold only ", to_string(found),
                                   " numbers, so it is judged as ", to_string(found), '.'));
  return precision_of(found);
}

void RunJudge::require_same_inputs() const {
  for (std::size_t i = 0; i < blame_.pairs.size(); ++i) {
    const ValuePair& pair = blame_.pairs[i];
    if (!is_input(pair) || pair.trust != Trust::certain || blame_.judgements[i].margin <= 1)
      continue;
    if (const auto& by = pair.measurement.sides[1].quantization; by && !pair.is_broken()) {
      Measurement clamped = pair.measurement;
      clamped.sides[0].clamp = clamped.sides[1].range();
      if (measure(clamped).largest <= by->scale) continue;
    }
    fail("the runs had other inputs: {} {}. Run both models on the same ones", name_of(pair),
         pair.shapes_differ ? concat("is ", pair.tensor(0).type_text(), " in one and ",
                                     pair.tensor(1).type_text(), " in the other")
                            : formatted("differs by up to {:.3g}", pair.sums.largest));
  }
}

// No value stands out, so this takes the one that comes nearest to it.
void RunJudge::blame_noisiest_before(std::size_t output) {
  std::size_t noisiest = output;
  for (std::optional<std::size_t> at = output; at; at = blame_.judgements[*at].from) {
    if (!is_input(blame_.pairs[*at]) &&
        blame_.judgements[*at].margin > blame_.judgements[noisiest].margin)
      noisiest = *at;
  }
  blame_.suspects = {noisiest};
  blame_.judgements[noisiest].is_faint = false;
  result_.culprits = name_culprits(blame_, matching_, programs_);
  for (Culprit& culprit : result_.culprits) culprit.is_guess = true;
}

std::string RunJudge::where_it_comes_in() const {
  const Culprit& first = result_.culprits[0];
  if (!first.is_guess) return concat("The error comes in at ", describe(b_, first.node), '.');
  return concat("The error comes in within a stretch of ", first.stretch.size(),
                " nodes, perhaps at ", describe(b_, first.node), '.');
}

void RunJudge::judge_outputs() {
  const bool has_tolerance = options_.rtol || options_.atol;
  for (std::size_t i = 0; i < blame_.pairs.size() && failure_.empty(); ++i) {
    const ValuePair& pair = blame_.pairs[i];
    const Judgement& judged = blame_.judgements[i];
    if (!pair.is_output) continue;
    if (has_tolerance && (pair.shapes_differ || pair.sums.outside_tolerance > 0)) {
      failure_ = concat("the output ", name_of(pair), " has ",
                        pair.shapes_differ ? "another shape"
                                           : counted(pair.sums.outside_tolerance, "element") +
                                                 " outside the tolerance");
    } else if (!has_tolerance && result_.culprits.empty() &&
               (pair.is_broken() ||
                (!pair.is_discrete && !judged.follows_flips &&
                 pair.level() > std::hypot(judged.coarsest.whole, judged.rounding)))) {
      failure_ = formatted("the output {} has a relative error of {:.2g}, which is too much for {}",
                           name_of(pair), pair.level(), judged.coarsest.name);
    }
    if (!failure_.empty() && result_.culprits.empty()) {
      blame_noisiest_before(i);
      failure_ += result_.culprits.empty() ? "."
                                           : concat(". No node stands out; the noisiest is ",
                                                    describe(b_, result_.culprits[0].node), '.');
    } else if (!failure_.empty()) {
      failure_ += ". " + where_it_comes_in();
    }
  }
  if (has_tolerance && failure_.empty()) result_.culprits.clear();
}

void RunJudge::decide(const Proposal& proposal) {
  result_.verdict = Verdict::differ;
  if (!failure_.empty() || !result_.culprits.empty()) {
    result_.summary = failure_.empty() ? "The runs differ. " + where_it_comes_in()
                                       : "The runs differ: " + failure_;
    return;
  }
  result_.verdict = Verdict::unknown;
  std::set<ValueId> missing(proposal.outputs.begin(), proposal.outputs.end());
  Precision coarsest;
  for (std::size_t i = 0; i < blame_.pairs.size(); ++i) {
    const ValuePair& pair = blame_.pairs[i];
    coarsest = coarser(coarsest, blame_.judgements[i].coarsest);
    missing.erase(pair.b);
    if (pair.is_output && pair.sums.count == 0 && pair.sums.shared_non_finite > 0)
      return void(result_.summary =
                      concat("It is not known whether the runs agree: in both, the output ",
                             name_of(pair), " is all NaN or infinite."));
  }
  if (!proposal.lacking.empty()) {
    result_.summary =
        concat("It is not known whether the runs agree: no error shows, but B lacks A's output ",
               in_quotes(programs_[0].model[proposal.lacking[0]].name), '.');
    return;
  }
  if (proposal.outputs.empty() || !missing.empty()) {
    result_.summary =
        concat("It is not known whether the runs agree: no error shows in ",
               counted(blame_.pairs.size(), "value"), ", but ",
               missing.empty() ? "the models share no output."
                               : concat("the output ", in_quotes(b_[*missing.begin()].name),
                                        " was not compared. A dump lacks it, and may be cut off."));
    return;
  }
  result_.verdict = Verdict::agree;
  const bool are_equal =
      std::ranges::all_of(blame_.pairs, [](const ValuePair& pair) { return pair.level() == 0; });
  result_.summary = are_equal ? "The runs agree exactly."
                    : options_.rtol || options_.atol
                        ? "The runs agree: the outputs are within the tolerance."
                        : concat("The runs agree, within the rounding of ", coarsest.name, '.');
}

// What is no verdict, but may be the first sign of a fault.
void RunJudge::add_warnings() {
  const auto warn_at_first = [&](auto is_it, std::string_view before, std::string_view after) {
    for (std::size_t i = 0; i < blame_.pairs.size(); ++i) {
      const ValuePair& pair = blame_.pairs[i];
      if (is_input(pair) || !is_it(pair, blame_.judgements[i])) continue;
      return result_.notes.push_back(
          concat(before, name_of(pair), " of ", describe(b_, b_[pair.b].producer), after));
    }
  };
  warn_at_first(
      [&](const ValuePair& pair, const Judgement&) {
        return b_[pair.b].type.element == ElementType::float16 && !pair.is_broken() &&
               std::max(pair.sums.most, -pair.sums.least) > kLargestFloat16;
      },
      "Warning: A's numbers do not fit the float16 that B gives ",
      ". This run computed it in a wider type, and another back end will overflow.");
  if (!result_.culprits.empty()) return;
  warn_at_first([](const ValuePair&, const Judgement& judged) { return judged.margin > 1; },
                "More error than usual comes in at ",
                ". Sound quantized models have such layers, but it may be a fault.");
  warn_at_first(
      [](const ValuePair& pair, const Judgement&) { return pair.is_discrete && pair.level() > 0; },
      "Near ties fall the other way in ", ", so what is picked by it differs.");
}

void RunJudge::add_advice() {
  const std::vector<ValuePair>& pairs = blame_.pairs;
  const auto shared = std::ranges::find_if(
      pairs, [](const ValuePair& pair) { return pair.sums.shared_non_finite > 0; });
  if (shared != pairs.end())
    result_.notes.push_back(
        concat("Both runs have NaN or infinity in the same places, first in ", name_of(*shared),
               is_input(*shared) ? "" : " of " + describe(b_, b_[shared->b].producer), '.'));
  if (result_.culprits.empty()) return;
  const std::size_t first = result_.culprits[0].value;
  const Judgement& judged = blame_.judgements[first];
  const bool reads_unseen_input = std::ranges::any_of(result_.culprits[0].stretch, [&](NodeId id) {
    return std::ranges::any_of(b_[id].inputs, [&](const Operand& operand) {
      return operand.value != ValueId::none && b_[operand.value].kind == Value::Kind::input &&
             std::ranges::count(pairs, operand.value, &ValuePair::b) == 0;
    });
  });
  if (reads_unseen_input && !options_.has_same_inputs && result_.culprits[0].changes.empty())
    result_.notes.emplace_back(
        "The error is there from the first compared value on, and a dump lacks the model's inputs. "
        "Runs on other inputs would look the same.");
  const Precision half = precision_of(ElementType::float16);
  if (judged.precision.each < half.each && pairs[first].level() < half.each &&
      result_.culprits[0].changes.empty())
    result_.notes.emplace_back(
        "This error is small enough for float16 or TF32. If a back end computed in one of those, "
        "give --precision float16.");
  if (std::ranges::all_of(pairs,
                          [&](const ValuePair& pair) {
                            const Judgement& own =
                                blame_.judgements[static_cast<std::size_t>(&pair - pairs.data())];
                            return !pair.is_output || pair.level() <= own.coarsest.each;
                          }) &&
      std::ranges::any_of(pairs, &ValuePair::is_output) && failure_.empty())
    result_.notes.emplace_back("The error does not reach the outputs on these inputs.");
}

RunComparison RunJudge::judge(RunComparison::Evidence& evidence) && {
  const std::array runs{&std::as_const(evidence).runs[0][evidence.run],
                        &std::as_const(evidence).runs[1][evidence.run]};
  for (const std::size_t side : {0U, 1U}) {
    for (const std::string& note : runs[side]->notes)
      result_.notes.push_back(
          concat("Left out of ", side == 0 ? 'A' : 'B', "'s dump: ", note, '.'));
  }
  const Proposal proposal = propose_pairs(matching_, programs_, runs);
  std::optional<Tolerance> tolerance;
  if (options_.rtol || options_.atol)
    tolerance = {options_.rtol.value_or(0), options_.atol.value_or(0)};
  std::vector<ValuePair> pairs = measure_pairs(proposal, programs_, runs, tolerance);
  result_.unpaired = proposal.values.size() - pairs.size();
  const Precision at_least = assumed_precision(pairs);
  blame_ = assign_blame(std::move(pairs), programs_, at_least);
  require_same_inputs();
  result_.culprits = name_culprits(blame_, matching_, programs_);
  judge_outputs();
  decide(proposal);
  add_warnings();
  add_advice();
  result_.unsure = blame_.unsure;
  evidence.precisions.clear();
  for (std::size_t i = 0; i < blame_.pairs.size(); ++i) {
    result_.values.push_back(error_of(blame_.pairs[i], blame_.judgements[i]));
    evidence.precisions.push_back(blame_.judgements[i].precision.name);
  }
  evidence.pairs = std::move(blame_.pairs);
  return std::move(result_);
}

}  // namespace
}  // namespace comparing

RunComparison compare_runs(const Model& a, const Model& b, const CompareOptions& options) {
  const auto evidence = std::make_shared<RunComparison::Evidence>();
  for (const std::size_t side : {0U, 1U})
    evidence->files[side] = {options.values[side], options.debug_buffers[side]};
  evidence->runs = dumps::read_runs({&a, &b}, evidence->files);
  const matching::Matching matching =
      matching::match_models(a, b, matching::Lowerings::if_different);
  const comparing::Programs programs{comparing::Program(matching, 0),
                                     comparing::Program(matching, 1)};
  announce("comparing");
  const std::array counts{evidence->runs[0].size(), evidence->runs[1].size()};
  const std::size_t count = counts[0] == counts[1] ? counts[0] : 1;
  for (;; ++evidence->run) {
    RunComparison result = comparing::RunJudge(matching, programs, options).judge(*evidence);
    if (result.verdict == RunComparison::Verdict::agree && evidence->run + 1 < count) continue;
    if (counts[0] != counts[1]) {
      result.notes.push_back(concat("A's dump has ", counted(counts[0], "run"), " and B's has ",
                                    counts[1], ", so only the first of each was compared."));
    } else if (count > 1) {
      result.notes.push_back(concat("These are the figures of run ", evidence->run + 1, " of ",
                                    count, evidence->run > 0 ? "; the earlier ones agree." : "."));
    }
    result.evidence = evidence;
    return result;
  }
}

}  // namespace irlens
