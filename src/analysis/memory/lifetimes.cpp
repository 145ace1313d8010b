#include "analysis/memory/lifetimes.h"

#include <algorithm>

#include "analysis/cost/statistics.h"
#include "analysis/memory/liveness.h"
#include "analysis/memory/timeline.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/names.h"

namespace irlens {
namespace {

std::string memory_gap_text(const Model& model, const Gap& gap) {
  if (gap.cause != Gap::Cause::payload) return to_string(model, gap);
  return concat(
      gap.nodes == 1 ? printable(describe(model, gap.first)) : counted(gap.nodes, "delegate call"),
      ": the file does not say how much scratch memory the backend needs; measure it on "
      "the device");
}

Lifetimes lifetimes_alone(const Model& model, GraphId entry) {
  Liveness liveness(model);
  return {model, entry, liveness};
}

}  // namespace

Lifetimes::Lifetimes(const Model& model, GraphId entry)
    : Lifetimes(lifetimes_alone(model, entry)) {}

Lifetimes::Lifetimes(const Model& model, GraphId entry, Liveness& liveness)
    : graph(entry), is_planned(liveness.is_planned(entry)) {
  GraphMemory memory = liveness.of_entry(entry);
  steps = std::move(memory.steps);
  buffers = std::move(memory.buffers);
  // A graph without nodes still holds its inputs.
  live_bytes = live_bytes_of(buffers, std::max<std::size_t>(steps.size(), 1));
  const auto peak = std::ranges::max_element(live_bytes);
  peak_step = static_cast<std::size_t>(peak - live_bytes.begin());
  peak_bytes = *peak;
  live_bytes.resize(steps.size());

  std::vector<Gap> causes = liveness.gaps();
  if (peak_bytes == UINT64_MAX) add_gap(causes, model, Gap::Cause::overflow, NodeId::none);
  if (std::ranges::count(model.diagnostics(), Diagnostic::Kind::incomplete, &Diagnostic::kind) > 0)
    add_gap(causes, model, Gap::Cause::unread, NodeId::none);
  knows_all_tensors =
      std::ranges::all_of(causes, [](const Gap& gap) { return gap.cause == Gap::Cause::payload; });
  gaps.reserve(causes.size());
  for (const Gap& gap : causes) gaps.push_back(memory_gap_text(model, gap));
}

std::vector<const Buffer*> Lifetimes::at_peak() const {
  std::vector<const Buffer*> live;
  for (const Buffer& buffer : buffers) {
    if (buffer.first_step <= peak_step && peak_step <= buffer.last_step) live.push_back(&buffer);
  }
  std::ranges::stable_sort(live, std::greater(), &Buffer::bytes);
  return live;
}

Lifetimes largest_lifetimes(const Model& model) {
  Liveness liveness(model);
  std::vector<GraphId> entries = counted_entries(model, Selection());
  if (entries.empty()) entries.push_back(model.main_graph());
  Lifetimes largest(model, entries[0], liveness);
  // A graph with unknown sizes may be the largest, whatever its known part.
  std::vector<std::pair<GraphId, std::string>> doubts;
  for (const GraphId entry : std::span(entries).subspan(1)) {
    Lifetimes other(model, entry, liveness);
    if (other.peak_bytes > largest.peak_bytes) std::swap(other, largest);
    largest.knows_all_tensors = largest.knows_all_tensors && other.knows_all_tensors;
    if (doubts.empty() && !other.gaps.empty()) doubts.emplace_back(other.graph, other.gaps[0]);
  }
  if (largest.gaps.empty() && !doubts.empty()) {
    largest.gaps.push_back(
        concat("in ", printable(model[doubts[0].first].name), ", ", doubts[0].second));
  }
  return largest;
}

}  // namespace irlens
