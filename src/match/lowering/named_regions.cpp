#include "match/lowering/named_regions.h"

#include <algorithm>
#include <map>
#include <set>

namespace irlens::matching {

void apply_regions(Matching& matching, const GraphPair& graphs, std::size_t first_link) {
  if (matching.regions_of[0].empty()) return;
  std::map<std::uint32_t, std::array<std::vector<NodeId>, 2>> regions;
  for (const int side : {0, 1}) {
    for (const NodeId id : matching.model(side)[graphs[side]].nodes) {
      const std::uint32_t region = matching.regions_of[side][row(id)];
      const bool is_view = side == 1 && matching.sides[1][id].kind == OperatorKind::layout;
      if (region != kUnmatched && !is_view) regions[region][side].push_back(id);
    }
  }
  std::vector<Link>& links = matching.lowering.links;
  const auto is_wrong = [&](const Link& link) {
    // A quantizer keeps the name of a convolution's result when it folds a normalization into it.
    const bool is_folded = link.level == Level::soft &&
                           matching.sides[0][link.owners[0]].kind == OperatorKind::normalization &&
                           matching.sides[1][link.owners[1]].kind != OperatorKind::normalization;
    return link.level != Level::product && !is_folded && !link.secondary_side &&
           !matching.regions_allow(link.owners[0], link.owners[1]);
  };
  links.erase(std::remove_if(links.begin() + static_cast<std::ptrdiff_t>(first_link), links.end(),
                             is_wrong),
              links.end());
  std::set<NodeId> sure;
  for (Link& link : std::span(links).subspan(first_link)) {
    const std::uint32_t region = matching.regions_of[0][row(link.owners[0])];
    if (region != kUnmatched && region == matching.regions_of[1][row(link.owners[1])] &&
        regions[region][1].size() <= 1)
      link.is_guess = false;
    if (!link.is_guess) sure.insert(link.owners[0]);
  }
  // Where a region has one new operator, all that is gone from it went into that.
  for (const auto& [region, nodes] : regions) {
    if (nodes[1].size() != 1) continue;
    const NodeId fused = nodes[1][0];
    const Features& features = matching.sides[1][fused];
    const auto is_same = [&](NodeId id) { return matching.sides[0][id].op == features.op; };
    if (!features.can_be_fusion || std::ranges::any_of(nodes[0], is_same)) continue;
    for (const NodeId id : nodes[0]) {
      if (!sure.contains(id) && !matching.lowering.folded.contains(id))
        links.push_back({{id, fused}, {id, fused}, Level::soft, Evidence::value});
    }
  }
}

}  // namespace irlens::matching
