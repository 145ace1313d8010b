#include "formats/executorch/file_parts.h"

#include <algorithm>

namespace irlens::executorch {

void FileParts::claim(std::string_view part, const FileRange& range) {
  if (range.bytes.empty()) return;
  std::uint64_t start = range.offset;
  std::uint64_t end = start + range.bytes.size();
  std::uint64_t taken_before = 0;
  auto next = claimed_.upper_bound(start);
  if (next != claimed_.begin() && std::prev(next)->second >= start) --next;
  for (; next != claimed_.end() && next->first <= end; next = claimed_.erase(next)) {
    taken_before += next->second - next->first;
    start = std::min(start, next->first);
    end = std::max(end, next->second);
  }
  claimed_[start] = end;
  const auto [entry, is_new] = indices_.try_emplace(std::string(part), sizes_.size());
  if (is_new) sizes_.emplace_back(entry->first, 0);
  sizes_[entry->second].second += end - start - taken_before;
}

Map FileParts::sizes(Builder& builder) const {
  std::vector<Attribute> parts;
  for (const auto& [name, size] : sizes_) {
    if (size > 0) parts.push_back({builder.copy(name), static_cast<std::int64_t>(size)});
  }
  return {builder.copy(parts)};
}

}  // namespace irlens::executorch
