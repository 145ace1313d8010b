#include "diagram/heat.h"

#include <algorithm>

#include "base/strings.h"

namespace irlens::diagram {

void show_times(Diagram& diagram, const Timing& timing) {
  if (timing.slowest.empty()) return;
  // A few layers take most of the time, so the steps halve.
  constexpr double kLeastShares[] = {0.04, 0.1, 0.2, 0.4, 0.75};
  static_assert(std::size(kLeastShares) + 1 == kHottest);
  double slowest = 0;
  for (const Box& box : diagram.boxes) slowest = std::max(slowest, box.time_ms.value_or(0));
  for (Box& box : diagram.boxes) {
    if (box.shape != Shape::operation && box.shape != Shape::module) continue;
    const double time = box.time_ms.value_or(0);
    box.heat = static_cast<std::uint8_t>(1 + std::ranges::count_if(kLeastShares, [&](double share) {
                                           return time > share * slowest;
                                         }));
    if (!box.time_ms) continue;
    box.rows.insert(box.rows.begin(),
                    {"time", concat(time_text(time), " · ", timing.share_text(time)), true});
  }
}

}  // namespace irlens::diagram
