#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "check/pattern_doubts.h"
#include "dialects/format_traits.h"
#include "dialects/operators.h"
#include "model/names.h"
#include "profiles/stored_profile.h"

namespace irlens::checks {
namespace {

void add_nodes(std::vector<NodeId>& nodes, const std::vector<NodeId>& more) {
  nodes.insert(nodes.end(), more.begin(), more.end());
}

bool is_quantize(const Model& model, const Operators& operators, const OperatorUse& use) {
  // A delegated operator may be known only by its name, with no node of its own.
  const Node& node = model[use.nodes[0]];
  const std::string_view canonical = operators.canonical(
      qualified_op(node) == use.spellings[0] ? node : Node{.op = use.name, .graph = node.graph});
  return canonical == "quantize" || canonical == "dequantize";
}

// A count of zero also holds for a misspelt name, so the spelling of such patterns is checked.
void review_zero_counts(Findings& compared, const Model& model, const Delegation& delegation,
                        const OperatorUses& uses) {
  const std::vector<OperatorName> names = names_of(uses);
  PatternDoubts doubts(model, delegation, names);
  for (Finding& finding : compared) {
    if (finding.outcome != Outcome::passed || finding.actual != 0) continue;
    for (const OperatorPattern& pattern : patterns_in(finding.subject, names)) {
      const auto is_found = [&](const OperatorName& name) { return pattern.matches(name); };
      if (std::ranges::none_of(names, is_found)) doubts.review_spelling(finding, pattern);
    }
  }
}

}  // namespace

Findings compare_operators(const Model& model, std::string_view check, const OperatorUses& uses,
                           const Counts& counts, bool ignore_quantize) {
  using Fit = OperatorPattern::Fit;
  const Operators operators(model);
  const std::vector<OperatorName> names = names_of(uses);
  std::vector<std::vector<OperatorPattern>> patterns;
  patterns.reserve(counts.size());
  for (const Count& count : counts) patterns.push_back(patterns_in(count.name, names));
  std::vector<std::vector<NodeId>> matched(counts.size());
  std::vector<const OperatorUse*> unlisted;
  for (const OperatorName& name : names) {
    std::vector<Fit> fits(counts.size(), Fit::none);
    Fit best = Fit::none;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      for (const OperatorPattern& pattern : patterns[i])
        fits[i] = std::max(fits[i], pattern.fit(name));
      best = std::max(best, fits[i]);
    }
    const OperatorUse& use = *name.use;
    const bool is_named = best > Fit::glob;
    if (!is_named && (use.nodes.empty() || (ignore_quantize && is_quantize(model, operators, use))))
      continue;
    if (best == Fit::none) unlisted.push_back(&use);
    for (std::size_t i = 0; best != Fit::none && i < counts.size(); ++i) {
      if (fits[i] != best) continue;
      add_nodes(matched[i], use.nodes);
      if (is_named) add_nodes(matched[i], use.free_nodes);
    }
  }

  Findings findings;
  const auto compare = [&](const Count& count, std::vector<NodeId> nodes) {
    findings.push_back(compare_count(check, count.name, concat(check, ' ', count.name), count.range,
                                     nodes.size()));
    std::ranges::sort(nodes);
    findings.back().nodes = std::move(nodes);
  };
  for (std::size_t i = 0; i < counts.size(); ++i) compare(counts[i], std::move(matched[i]));
  for (const OperatorUse* use : unlisted) compare({use->name, Range::exactly(0)}, use->nodes);
  return findings;
}

std::string why_placement_is_unknown(const Model& model) {
  if (traits_of(model).holds_only_weights) return "a .ptd holds only weights; check the .pte";
  if (traits_of(model).entries != FormatTraits::Entries::stages) return {};
  if (model.entry_graphs().size() == 1 && Delegation(model).total.calls > 0) return {};
  return "an ETRecord holds the stages before partitioning; check the .pte, with --etrecord";
}

void check_backends(Findings& findings, const Delegation& delegation, Counts counts) {
  for (const auto& [name, backend] : delegation.backends) {
    if (std::ranges::count(counts, name, &Count::name) == 0)
      counts.push_back({std::string(name), Range::exactly(0)});
  }
  for (const auto& [name, range] : counts) {
    const auto found = delegation.backends.find(name);
    findings.push_back(compare_count("backends", name, concat("calls of ", name), range,
                                     found == delegation.backends.end() ? 0 : found->second.calls));
  }
}

void check_delegation(Findings& findings, const Model& model, const Delegation& delegation,
                      const Expectations& expected) {
  if (!expected.delegates && !expected.fallback) return;
  if (std::string why = why_placement_is_unknown(model); !why.empty()) {
    findings.push_back(unanswered("delegates", {}, std::move(why)));
    return;
  }
  if (expected.delegates) {
    findings.push_back(compare_count("delegates", {}, "delegate calls", *expected.delegates,
                                     delegation.total.calls));
  }
  if (expected.backends) check_backends(findings, delegation, *expected.backends);
  const auto compare = [&](std::string_view check, const OperatorUses& uses, const Counts& counts) {
    Findings compared = compare_operators(model, check, uses, counts, expected.ignore_quantize);
    // An operator that is not listed fails only outside the delegates.
    if (check != "fallback") compared.resize(counts.size());
    review_zero_counts(compared, model, delegation, uses);
    if (check == "fallback" && compared.size() == counts.size()) {
      const std::string gap = printable(placement_gap_of(model));
      compared.push_back(
          gap.empty() ? Finding{.check = "fallback", .message = "no fallback that is not listed"}
                      : unanswered("fallback", {}, gap));
    }
    std::ranges::move(compared, std::back_inserter(findings));
  };
  if (expected.fallback) compare("fallback", delegation.fallback, *expected.fallback);
  if (expected.delegated && !expected.delegated->empty() && !delegation.total.operators) {
    findings.push_back(unanswered("delegated", {}, source_is_hidden(model, delegation)));
  } else if (expected.delegated) {
    compare("delegated", delegation.delegated, *expected.delegated);
  }
  if (expected.payload && !expected.payload->empty() && !delegation.total.payload_operators) {
    findings.push_back(unanswered("payload", {}, payload_is_hidden(model, delegation)));
  } else if (expected.payload) {
    compare("payload", delegation.payload, *expected.payload);
  }
}

}  // namespace irlens::checks
