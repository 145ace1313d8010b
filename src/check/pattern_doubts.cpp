#include "check/pattern_doubts.h"

#include <algorithm>
#include <array>

#include "analysis/select/node_lookup.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "dialects/argument_names.h"
#include "dialects/format_traits.h"
#include "dialects/operator_names.h"
#include "dialects/operators.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"
#include "model/names.h"

namespace irlens::checks {
namespace {

// For a shorter name, no typo or missing part is suggested.
constexpr std::size_t kShortestGuessedName = 4;

std::string calls_without(const Model& model, const Delegation& delegation,
                          std::optional<std::uint64_t> Delegation::Partitions::* count) {
  constexpr std::size_t kCallsListed = 3;
  std::vector<std::string> calls;
  for (const Delegation::Call& call : delegation.calls) {
    if (!(call.*count)) calls.push_back(concat(node_address(model, call.node), ' ', call.backend));
  }
  return printable(join_some(calls, kCallsListed));
}

// Prefixes that people write before an operator, but that are not its namespace in a model.
bool is_module_prefix(std::string_view space) {
  constexpr std::string_view kPrefixes[] = {"torch",     "functional", "f",   "nn",        "_nn",
                                            "_operator", "tosa",       "tfl", "stablehlo", "mhlo"};
  return std::ranges::count(kPrefixes, space) != 0;
}

// `aten.relu.default` may be what a graph calls `functional.relu`, `aten::relu` or `Relu`.
bool may_be_the_same(const NameParts& wanted, const NameParts& found) {
  if (wanted.space == "torch" && !wanted.overload.empty())
    return std::string_view(wanted.overload).substr(wanted.overload.rfind('.') + 1) == found.base;
  if (wanted.base != found.base) return false;
  if (is_module_prefix(wanted.space)) return true;
  return found.overload.empty() &&
         (wanted.space == found.space ||
          (wanted.space == "aten" && (found.space.empty() || is_module_prefix(found.space))));
}

// Whether the Damerau-Levenshtein distance is 1: one letter is added, dropped or changed, or two
// are swapped. Short names are left out, since many are that close to each other.
bool is_one_typo_apart(std::string_view a, std::string_view b) {
  if (a == b || std::max(a.size(), b.size()) < kShortestGuessedName) return false;
  for (; !a.empty() && !b.empty() && a.front() == b.front(); b.remove_prefix(1)) a.remove_prefix(1);
  for (; !a.empty() && !b.empty() && a.back() == b.back(); b.remove_suffix(1)) a.remove_suffix(1);
  return (a.size() <= 1 && b.size() <= 1) ||
         (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

// The dialects' tables have no overloads, so the pattern is also tried without its own.
bool is_listed(const OperatorPattern& pattern, std::span<const OperatorName> known) {
  const NameParts& parts = pattern.parts();
  const OperatorPattern plain(parts.overload.empty() ? pattern.text()
                                                     : concat(parts.space, '.', parts.base));
  return std::ranges::any_of(known, [&](const OperatorName& name) {
    const bool is_flat =
        parts.space.empty() && !name.parts.space.empty() &&
        parts.base.starts_with(concat(name.parts.space, '_', name.parts.base, '_'));
    return is_flat || pattern.matches(name) || plain.matches(name);
  });
}

bool names_aten(const OperatorPattern& pattern) {
  return pattern.parts().space == "aten" || pattern.parts().base.starts_with("aten_");
}

bool has_aten(std::span<const OperatorName> names) {
  return std::ranges::any_of(names,
                             [](const OperatorName& name) { return name.parts.space == "aten"; });
}

bool lacks_overload(const OperatorPattern& pattern) {
  const NameParts& parts = pattern.parts();
  return !pattern.is_glob() && !parts.overload.empty() &&
         !may_have_overload(concat(parts.space, "::", parts.base), parts.overload);
}

// A printout may leave out the graphs that a node runs.
NodeId find_call_without_body(const Model& model) {
  const Operators operators(model);
  const std::vector<bool> in_view = graphs_in_view(model);
  for (const NodeId id : node_ids(model)) {
    const Node& node = model[id];
    if (!in_view[row(node.graph)] || !node.subgraphs.empty()) continue;
    if (node.op == keys::kUnknownOp || (node.op == "call_module" && !operators.is_known(node)) ||
        (operators.kind(node) == OperatorKind::control_flow &&
         operators.work(node).missing == Work::Missing::contents))
      return id;
  }
  return NodeId::none;
}

// Whether the pattern names one of the higher-order operators that ExecuTorch lowers to a loop.
bool may_be_a_loop(const OperatorPattern& pattern) {
  return std::ranges::any_of(
      std::array{"higher_order.map_impl", "higher_order.scan", "higher_order.while_loop"},
      [&](const char* loop) {
        const OperatorUse use{loop};
        return pattern.matches(OperatorName(use));
      });
}

void leave_unanswered(Finding& finding, const OperatorPattern& pattern, const std::string& why) {
  if (why.empty()) return;
  finding =
      unanswered(finding.check, finding.subject, printable(concat(pattern.text(), ": ", why)));
}

}  // namespace

std::string source_is_hidden(const Model& model, const Delegation& delegation) {
  return concat(
      "the model does not say which operators went into ",
      calls_without(model, delegation, &Delegation::Partitions::operators),
      traits_of(model).supports_delegates ? "; give --etrecord, or check the live program" : "");
}

std::string payload_is_hidden(const Model& model, const Delegation& delegation) {
  return concat("irlens cannot see the backend's own operators in ",
                calls_without(model, delegation, &Delegation::Partitions::payload_operators));
}

PatternDoubts::PatternDoubts(const Model& model, const Delegation& delegation,
                             std::span<const OperatorName> names)
    : model_(model), delegation_(delegation), names_(names) {}

PatternDoubts::Vocabulary::Vocabulary(const Model& model) {
  const std::vector<KnownOperator> known = Operators(model).vocabulary();
  uses.reserve(known.size());  // The names point at them.
  for (const KnownOperator& op : known)
    (op.is_backends ? backends : source).emplace_back(uses.emplace_back(OperatorUse{op.name}));
}

const PatternDoubts::Vocabulary& PatternDoubts::vocabulary() {
  return vocabulary_ ? *vocabulary_ : vocabulary_.emplace(model_);
}

// Whether the pattern means a backend's own operator. Letter case decides where both exist: `ADD`
// is TOSA's, and `Add` or `add` is PyTorch's. An unknown name that starts with a capital is taken
// for a backend's.
bool PatternDoubts::is_for_backends(const OperatorPattern& pattern) {
  const auto matches_with_case = [&](const OperatorName& name) {
    return matches(pattern.text(), name.use->name);
  };
  const bool has_capital = pattern.text()[0] >= 'A' && pattern.text()[0] <= 'Z';
  if (is_listed(pattern, vocabulary().source))
    return has_capital && std::ranges::any_of(vocabulary().backends, matches_with_case);
  return has_capital || is_listed(pattern, vocabulary().backends);
}

std::string PatternDoubts::why_malformed(const OperatorPattern& pattern) const {
  const std::string& text = pattern.text();
  if (!text.starts_with('<') && (text.starts_with('.') || text.find("\\.") != std::string::npos ||
                                 text.find_first_of("|{}()^; \t\n") != std::string::npos))
    return "it is no operator's name; a glob has *, ? and [], and a list has commas";
  for (const OperatorName& name : names_) {
    if (may_be_the_same(pattern.parts(), name.parts))
      return concat("the model has ", name.use->name, ", which may be the same; write that, or ",
                    name.parts.base);
    if (name.parts.space == pattern.parts().space && name.parts.base == pattern.parts().base &&
        lacks_overload(pattern))
      return concat("there is no such overload, and the model has ", name.use->name);
  }
  return {};
}

std::string PatternDoubts::why_other_dialect(const OperatorPattern& pattern) {
  if (!names_aten(pattern) || has_aten(names_) || vocabulary().source.empty()) return {};
  if (!has_aten(vocabulary().source))
    return concat("a model of the format ", model_.info().format, " has none of ATen's operators");
  const bool is_python = traits_of(model_).may_call_python && delegation_.calls.empty();
  return is_python && !names_.empty()
             ? "this graph calls Python functions, and does not show ATen's operators"
             : "";
}

// For a pattern that fits no operator of any dialect.
std::string PatternDoubts::why_misspelt(const OperatorPattern& pattern) {
  const std::string whole = lowercase(without_wrapping(pattern.text()));
  std::string word = pattern.parts().base;
  std::erase(word, '*');
  for (const OperatorName& name : names_) {
    if (!pattern.is_glob() && whole.size() >= kShortestGuessedName &&
        lowercase(name.use->name).find(whole) != std::string::npos)
      return concat("it is only part of the name ", name.use->name, "; write that, or a glob");
  }
  const std::string& space = pattern.parts().space;
  for (const std::span<const OperatorName> names :
       {names_, std::span(vocabulary().source), std::span(vocabulary().backends)}) {
    for (const OperatorName& name : names) {
      if ((is_one_typo_apart(word, name.parts.base) &&
           (space.empty() || space == name.parts.space)) ||
          (word == name.parts.base && is_one_typo_apart(space, name.parts.space)))
        return concat("there is no such operator; did you mean ", name.use->name, '?');
    }
  }
  return {};
}

std::string PatternDoubts::why_hidden(const OperatorPattern& pattern) {
  if (traits_of(model_).holds_only_weights) return why_placement_is_unknown(model_);
  if (!delegation_.total.payload_operators && is_for_backends(pattern))
    return payload_is_hidden(model_, delegation_);
  if (!delegation_.total.operators && !is_for_backends(pattern))
    return source_is_hidden(model_, delegation_);
  if (traits_of(model_).control_flow_is_jumps && may_be_a_loop(pattern) &&
      std::ranges::count(names_, "loop", [](const OperatorName& n) { return n.use->name; }) != 0)
    return "the program does not say what its loops were made from; write loop";
  if (!call_without_body_) call_without_body_ = find_call_without_body(model_);
  if (*call_without_body_ == NodeId::none) return {};
  return concat("the model does not show what ", describe(model_, *call_without_body_), " runs");
}

void PatternDoubts::review_spelling(Finding& finding, const OperatorPattern& pattern) {
  leave_unanswered(finding, pattern, why_malformed(pattern));
  if (finding.outcome == Outcome::passed)
    leave_unanswered(finding, pattern, why_other_dialect(pattern));
  if (finding.outcome != Outcome::passed || vocabulary().source.empty() ||
      is_listed(pattern, vocabulary().source) || is_listed(pattern, vocabulary().backends))
    return;
  leave_unanswered(finding, pattern, why_misspelt(pattern));
  if (finding.outcome != Outcome::passed) return;
  finding.note = concat("no operator that irlens knows matches ", in_quotes(pattern.text()),
                        ", so only a custom one could");
}

void PatternDoubts::review_visibility(Finding& finding, const OperatorPattern& pattern) {
  leave_unanswered(finding, pattern, why_hidden(pattern));
}

}  // namespace irlens::checks
