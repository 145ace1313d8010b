#include "analysis/memory/arenas.h"

#include <algorithm>
#include <map>

#include "model/metadata_keys.h"

namespace irlens {

std::vector<ArenaUse> arena_uses(const Model& model, const Lifetimes& lifetimes) {
  if (!lifetimes.is_planned) return {};
  const auto sizes = list_items(model[lifetimes.graph].metadata, keys::kArenas);
  std::vector<ArenaUse> uses(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const auto* bytes = sizes[i].as<std::int64_t>();
    uses[i] = {i + 1, bytes == nullptr || *bytes < 0 ? 0 : static_cast<std::uint64_t>(*bytes)};
  }
  // By arena and step. The sums wrap around, so what dies is added as its negative.
  std::map<std::pair<std::size_t, std::size_t>, std::uint64_t> changes;
  for (const Buffer& buffer : lifetimes.buffers) {
    if (buffer.arena == 0 || buffer.arena > uses.size()) continue;
    changes[{buffer.arena, buffer.first_step}] += buffer.bytes.value_or(0);
    changes[{buffer.arena, buffer.last_step + 1}] -= buffer.bytes.value_or(0);
  }
  for (std::uint64_t live = 0; const auto& [at, change] : changes) {
    live += change;
    uses[at.first - 1].live_bytes = std::max(uses[at.first - 1].live_bytes, live);
  }
  return uses;
}

}  // namespace irlens
