// A plain grid, for graphs without edges.

#include "layout/list.h"

#include <algorithm>
#include <cmath>

namespace irlens::layout {

std::optional<Layout> arrange_as_list(const Problem& problem) {
  constexpr std::size_t kLongestRow = 4;
  constexpr int kGap = 12;
  // Beyond this, the height and the number of columns both grow with the square root.
  constexpr double kBoxesForOneColumn = 24;
  const std::vector<Box>& boxes = problem.boxes;
  if (!problem.links.empty() || boxes.size() <= kLongestRow ||
      std::ranges::any_of(boxes, &Box::is_frame))
    return std::nullopt;

  const auto per_column =
      static_cast<std::size_t>(std::sqrt(kBoxesForOneColumn * static_cast<double>(boxes.size())));
  Layout layout{.width = kGap};
  layout.labels.resize(problem.nets.size());
  Position next;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (i % per_column == 0) next = {layout.width, kGap};
    layout.boxes.push_back({next.x, next.y, boxes[i].width, boxes[i].height});
    next.y += boxes[i].height + kGap;
    layout.width = std::max(layout.width, next.x + boxes[i].width + kGap);
    layout.height = std::max(layout.height, next.y);
  }
  return layout;
}

}  // namespace irlens::layout
