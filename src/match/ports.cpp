// Sequence alignment, with gaps only in the shorter list.
#include "match/ports.h"

#include <algorithm>

#include "match/matching.h"

namespace irlens::matching {
namespace {

// Longer lists are paired by position.
constexpr std::size_t kMaxAlignedCells = 1U << 24U;

int likeness_of(const Type& a, const Type& b) {
  if (!a.known() || !b.known()) return a.known() == b.known() ? 1 : 0;
  if (a.kind != b.kind || a.dims.size() != b.dims.size()) return 0;
  const bool may_be_equal = std::ranges::equal(a.dims, b.dims, [](const Dim& x, const Dim& y) {
    return !x.is_static() || !y.is_static() || x.size == y.size;
  });
  return 1 + (a.element == b.element ? 1 : 0) + (may_be_equal ? 2 : 0);
}

}  // namespace

std::vector<std::uint32_t> align_ports(const std::array<const Model*, 2>& models,
                                       const std::array<std::span<const Port>, 2>& ports) {
  const int shorter = ports[0].size() < ports[1].size() ? 0 : 1;
  const std::size_t count = ports[shorter].size();
  std::size_t width = ports[1 - shorter].size() - count + 1;
  if (count * width > kMaxAlignedCells) width = 1;
  const auto score = [&](std::size_t i, std::size_t skipped) {
    const Port& own = ports[shorter][i];
    const Port& other = ports[1 - shorter][i + skipped];
    const std::string_view name = (*models[shorter])[own.value].name;
    const bool has_name =
        name == (*models[1 - shorter])[other.value].name && !is_generated_name(name);
    return likeness_of(own.type, other.type) + (has_name ? 4 : 0);
  };
  // The best total from port `i` on, once so many ports of the longer list are passed over.
  std::vector<int> best((count + 1) * width);
  const auto at = [&](std::size_t i, std::size_t skipped) -> int& {
    return best[(i * width) + skipped];
  };
  for (std::size_t i = count; i-- > 0;) {
    for (std::size_t skipped = width; skipped-- > 0;)
      at(i, skipped) = std::max(score(i, skipped) + at(i + 1, skipped),
                                skipped + 1 < width ? at(i, skipped + 1) : 0);
  }
  std::vector<std::uint32_t> places(ports[0].size(), kUnmatched);
  for (std::size_t i = 0, skipped = 0; i < count; ++i) {
    while (at(i, skipped) != score(i, skipped) + at(i + 1, skipped)) ++skipped;
    places[shorter == 0 ? i : i + skipped] =
        static_cast<std::uint32_t>(shorter == 0 ? i + skipped : i);
  }
  return places;
}

}  // namespace irlens::matching
