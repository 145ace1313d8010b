// Budgets for what one run costs: its work, and its memory at the peak.

#include <algorithm>

#include "analysis/cost/ranking.h"
#include "analysis/cost/statistics.h"
#include "analysis/memory/lifetimes.h"
#include "analysis/structure/effective_scopes.h"
#include "base/format.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "model/dataflow.h"
#include "model/names.h"
#include "model/source_lines.h"

namespace irlens::checks {
namespace {

constexpr std::size_t kMostContributors = 5;
constexpr std::size_t kLongestContributor = 100;

std::string contributor(std::string_view amount, std::uint64_t part, std::uint64_t whole,
                        std::string_view what) {
  return formatted("{:>9} {:>6}  {}", amount,
                   share_text(static_cast<double>(part), static_cast<double>(whole)), what);
}

std::string module_path(const Model& model, ScopeId id) {
  return printable(shortened(model[id].path, kLongestContributor));
}

// `#12 Conv in layer1.0, from model.py:42`
std::string node_and_place(const Model& model, const std::vector<ScopeId>& scopes, NodeId id) {
  std::string text = printable(
      shortened(concat(node_address(model, id), ' ', shown_op(model[id])), kLongestContributor));
  if (const ScopeId scope = scopes[row(id)]; scope != ScopeId::root)
    append(text, " in ", is_guessed(model, scopes, id) ? "~" : "", module_path(model, scope));
  if (const Frame* frame = source_frame(model, model[id]))
    append(text, ", from ", printable(file_and_line(*frame)));
  return text;
}

// The rows with the most MACs, largest first.
template <class Id, class Macs>
std::vector<Id> costliest(std::size_t rows, Macs macs) {
  std::vector<Id> ids;
  for (const Id id : IdRange<Id>(rows)) {
    if (macs(id) > 0) ids.push_back(id);
  }
  std::ranges::stable_sort(ids, std::greater(), macs);
  ids.resize(std::min(ids.size(), kMostContributors));
  return ids;
}

void add_costliest(Finding& finding, const Model& model) {
  const Statistics statistics(model, {}, Statistics::Depth::tables);
  const std::uint64_t total = statistics.total.macs;
  const auto add = [&](const Tally& tally, std::string_view what) {
    finding.contributors.push_back(
        contributor(concat(human_count(tally.macs), tally.nodes_without_macs > 0 ? " + ?" : ""),
                    tally.macs, total, what));
  };
  // A module with most of the work says little, so its parts are listed instead.
  const auto macs_in = [&](ScopeId id) { return statistics.modules[row(id)].tally.macs; };
  std::vector<bool> has_parts(statistics.modules.size());
  for (const ScopeId id : IdRange<ScopeId>(has_parts.size())) {
    if (id != ScopeId::root && macs_in(id) > 0) has_parts[row(model[id].parent)] = true;
  }
  const auto is_split = [&](ScopeId id) {
    return id == ScopeId::root || (has_parts[row(id)] && macs_in(id) > total / 2);
  };
  const auto listed_macs = [&](ScopeId id) {
    return !is_split(id) && is_split(model[id].parent) ? macs_in(id) : 0;
  };
  for (const ScopeId id : costliest<ScopeId>(statistics.modules.size(), listed_macs)) {
    const ModuleTally& inside = statistics.modules[row(id)];
    add(inside.tally,
        concat("module ", inside.guessed_nodes > 0 ? "~" : "", module_path(model, id)));
  }
  const std::vector<ScopeId> scopes = effective_scopes(model);
  const std::vector<Tally> nodes = Statistics(model, {}, Statistics::Depth::nodes).nodes;
  finding.nodes = costliest<NodeId>(nodes.size(), [&](NodeId id) { return nodes[row(id)].macs; });
  for (const NodeId id : finding.nodes) add(nodes[row(id)], node_and_place(model, scopes, id));
}

void add_live_tensors(Finding& finding, const Model& model, const Lifetimes& lifetimes) {
  if (lifetimes.steps.empty()) return;
  const std::vector<ScopeId> scopes = effective_scopes(model);
  finding.nodes = {lifetimes.steps[lifetimes.peak_step]};
  append(finding.message, ", at ", node_and_place(model, scopes, finding.nodes[0]));
  for (const Buffer* buffer : lifetimes.at_peak()) {
    const std::uint64_t bytes = buffer->bytes.value_or(0);
    if (bytes == 0) continue;
    const bool is_inside = buffer->kind == Buffer::Kind::scratch &&
                           model[buffer->node].kind != Node::Kind::delegate_call;
    std::string what = is_inside ? "the subgraph" : "scratch memory";
    if (buffer->value != ValueId::none) {
      const Value& value = model[buffer->value];
      what = concat(quoted_name(value), ' ', printable(to_string(value.type)));
    }
    if (buffer->kind == Buffer::Kind::input) what += ", an input";
    if (buffer->kind == Buffer::Kind::state) what += ", a state";
    if (buffer->node != NodeId::none)
      append(what, " of ", node_and_place(model, scopes, buffer->node));
    finding.contributors.push_back(
        contributor(human_bytes(bytes), bytes, lifetimes.peak_bytes, what));
    if (finding.contributors.size() == kMostContributors) break;
  }
}

}  // namespace

Finding check_macs(const Model& model, std::uint64_t budget) {
  const Statistics statistics(model, {});
  const std::uint64_t macs = statistics.total.macs;
  const std::vector<Gap>& gaps = statistics.work_gaps;
  if (macs <= budget && !gaps.empty())
    return unanswered("budget", "macs",
                      concat("some MACs are unknown: ", to_string(model, gaps[0])));
  Finding finding = compare_count("budget", "macs", "MACs", {.most = budget}, macs);
  if (macs <= budget) return finding;
  append(finding.message, gaps.empty() ? "" : " + ?", ", ", human_count(macs - budget), " over");
  add_costliest(finding, model);
  return finding;
}

Finding check_peak_memory(const Model& model, std::uint64_t budget) {
  const Lifetimes lifetimes = largest_lifetimes(model);
  const std::vector<std::string>& gaps = lifetimes.gaps;
  if (lifetimes.peak_bytes <= budget && !gaps.empty())
    return unanswered("budget", "peak_memory", concat("the peak of memory is unknown: ", gaps[0]));
  const std::string what =
      concat(gaps.empty() ? "" : "the known part of ", "peak memory",
             model.entry_graphs().size() > 1 ? concat(" of ", model[lifetimes.graph].name) : "");
  Finding finding = compare_size("peak_memory", what, budget, lifetimes.peak_bytes);
  if (finding.outcome == Outcome::failed) {
    add_live_tensors(finding, model, lifetimes);
  } else if (lifetimes.is_planned) {
    finding.note = "peak memory counts what is live; planned_memory limits the whole arenas";
  } else {
    finding.note = concat("peak memory of ", human_bytes(lifetimes.peak_bytes),
                          " is a lower bound in file order; a runtime may need more");
  }
  return finding;
}

}  // namespace irlens::checks
