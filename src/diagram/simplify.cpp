// Makes crowded pictures readable: bundles parallel edges, and cuts very long edges into two stubs.

#include "diagram/simplify.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/buckets.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/measure.h"

namespace irlens::diagram {
namespace {

constexpr std::size_t kLeastBundle = 4;
// About ten screens: nobody follows a line that far.
constexpr Index kLongSpan = 160;
constexpr std::size_t kManyUsers = 4;
// The ranks that all lines together may span, for each box and at most. Past that the longest
// become stubs.
constexpr std::uint64_t kSpanPerBox = 32;
constexpr std::uint64_t kMostSpan = 1'000'000;
constexpr std::size_t kStubLimit = 32;

// By link: whether it is drawn as two stubs.
std::vector<bool> choose_stubs(const Diagram& diagram, const Buckets<Index>& links) {
  const std::vector<Index> ranks = layout::flat_ranks(connections(diagram));
  const auto span_of = [&](Index link) {
    const Index top = ranks[diagram.nets[diagram.links[link].net].source];
    return std::max(ranks[diagram.links[link].target], top) - top;
  };
  std::vector<Index> spans(diagram.nets.size());
  std::vector<Index> long_nets;
  for (Index net = 0; net < spans.size(); ++net) {
    for (const Index link : links[net]) spans[net] = std::max(spans[net], span_of(link));
    if (spans[net] > kSpanPerBox) long_nets.push_back(net);
  }
  std::ranges::stable_sort(long_nets, std::greater(), [&](Index net) { return spans[net]; });
  std::uint64_t total = std::accumulate(spans.begin(), spans.end(), std::uint64_t{0});
  const std::uint64_t budget =
      std::min<std::uint64_t>(kSpanPerBox * diagram.boxes.size(), kMostSpan);
  // If very many nets are cut, their short links stay, or the picture would fall into pieces.
  const bool keeps_short = total > budget;
  std::vector<bool> is_cut(diagram.links.size());
  for (const Index net : long_nets) {
    const bool is_shared = spans[net] > kLongSpan && links[net].size() >= kManyUsers;
    if (!is_shared && total <= budget) continue;
    Index kept = 0;
    for (const Index link : links[net]) {
      is_cut[link] = !keeps_short || span_of(link) > kSpanPerBox;
      if (!is_cut[link]) kept = std::max(kept, span_of(link));
    }
    total -= spans[net] - kept;
  }
  return is_cut;
}

}  // namespace

void bundle_parallel_nets(Diagram& diagram) {
  const Buckets<Index> links = diagram.links_by_net();
  std::map<std::pair<Index, std::vector<Index>>, std::vector<Index>> parallel;
  for (Index net = 0; net < diagram.nets.size(); ++net) {
    const Index source = diagram.nets[net].source;
    if (diagram.boxes[source].shape != Shape::module) continue;
    std::vector<Index> targets;
    for (const Index link : links[net]) targets.push_back(diagram.links[link].target);
    std::ranges::sort(targets);
    parallel[{source, targets}].push_back(net);
  }
  std::vector<bool> dropped(diagram.nets.size());
  for (const auto& [ends, nets] : parallel) {
    if (nets.size() < kLeastBundle) continue;
    Net& kept = diagram.nets[nets.front()];
    const bool alike = !kept.label.empty() && std::ranges::all_of(nets, [&](Index net) {
      return diagram.nets[net].label == kept.label;
    });
    kept.label = alike ? concat(nets.size(), " × ", kept.label) : counted(nets.size(), "value");
    kept.name = concat(kept.name, " and ", nets.size() - 1, " more");
    kept.is_bundle = true;
    for (const Index net : std::span(nets).subspan(1)) dropped[net] = true;
    for (const Index link : links[nets.front()]) diagram.links[link].position = kNone;
  }
  std::erase_if(diagram.links, [&](const Link& link) { return dropped[link.net]; });
}

bool has_crowded_frame(const Diagram& diagram) {
  constexpr std::size_t kMostInFrame = 500;
  std::vector<std::size_t> counts(diagram.boxes.size() + 1);
  for (const Box& box : diagram.boxes) ++counts[box.frame == kNone ? 0 : box.frame + 1];
  return std::ranges::max(counts) > kMostInFrame;
}

void chain_if_unconnected(Diagram& diagram) {
  if (!diagram.links.empty()) return;
  constexpr std::size_t kRowsPerColumn = 4;  // The shape of the grid.
  const auto height = static_cast<Index>(std::sqrt(kRowsPerColumn * diagram.boxes.size()) + 1);
  for (Index box = 1; box < diagram.boxes.size(); ++box) {
    if (box % height != 0 && !diagram.boxes[box - 1].is_frame() && !diagram.boxes[box].is_frame())
      diagram.links.push_back({diagram.add(Net{.source = box - 1}), box, Link::Style::unseen});
  }
}

void stub_long_nets(Diagram& diagram) {
  if (diagram.boxes.size() <= kLongSpan) return;
  const Buckets<Index> links = diagram.links_by_net();
  const std::vector<bool> is_cut = choose_stubs(diagram, links);
  const auto cuts_in = [&](Index net) {
    return std::ranges::count_if(links[net], [&](Index link) { return is_cut[link]; });
  };
  std::vector<Index> chosen;
  for (Index net = 0; net < diagram.nets.size(); ++net) {
    if (cuts_in(net) > 0) chosen.push_back(net);
  }
  const auto uses = static_cast<std::size_t>(std::ranges::count(is_cut, true));
  diagram.boxes.reserve(diagram.boxes.size() + chosen.size() + uses);
  diagram.nets.reserve(diagram.nets.size() + uses);
  diagram.links.reserve(diagram.links.size() + chosen.size());
  for (const Index net : chosen) {
    const Net cut = diagram.nets[net];
    const auto add_stub = [&](Index beside, std::string badge) {
      return diagram.add(Box{.shape = Shape::stub,
                             .frame = diagram.boxes[beside].frame,
                             .title = shortened(cut.name, kStubLimit),
                             .badge = std::move(badge),
                             .tooltip = cut.name,
                             .value = cut.value});
    };
    for (const Index link : links[net]) {
      if (!is_cut[link]) continue;
      diagram.links[link].net = diagram.add(Net{add_stub(diagram.links[link].target, ""),
                                                cut.is_bundle, cut.name, cut.label, cut.value});
    }
    diagram.links.push_back(
        {net, add_stub(cut.source, concat("to ", counted(cuts_in(net), "use")))});
  }
}

}  // namespace irlens::diagram
