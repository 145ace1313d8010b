#include "analysis/memory/timeline.h"

#include <algorithm>
#include <map>
#include <utility>

namespace irlens {

Timeline::Handle Timeline::add(const Buffer& buffer) {
  entries_.push_back({.buffer = buffer, .is_buffer = true});
  return entries_.size() - 1;
}

Timeline::Handle Timeline::add_tuple(std::vector<Handle> items) {
  entries_.push_back({.items = std::move(items)});
  return entries_.size() - 1;
}

Timeline::Handle Timeline::add_view_or_copy(const Buffer& buffer, Handle base) {
  Entry& whole = entries_[base];
  // Once the copies would be as large as the base, views are the cheaper case.
  if (!whole.buffer.bytes || !buffer.bytes ||
      *buffer.bytes > *whole.buffer.bytes - whole.copied_bytes ||
      buffer.bytes == whole.buffer.bytes)
    return base;
  whole.copied_bytes += *buffer.bytes;
  entries_.push_back({.buffer = buffer, .is_buffer = true, .base = base});
  return entries_.size() - 1;
}

void Timeline::allow_reuse(std::vector<Handle> results, std::vector<Handle> operands,
                           std::size_t step) {
  reuses_.push_back({std::move(results), std::move(operands), step});
}

void Timeline::use(Handle handle, std::size_t step) {
  std::size_t& last = entries_[handle].buffer.last_step;
  last = std::max(last, step);
}

void Timeline::mark_output(Handle handle) {
  keep(handle);
  entries_[handle].is_output = true;
}

const Buffer* Timeline::buffer(Handle handle) const {
  return entries_[handle].is_buffer ? &entries_[handle].buffer : nullptr;
}

Timeline::Handle Timeline::item(Handle tuple, std::size_t index) const {
  const std::vector<Handle>& items = entries_[tuple].items;
  return index < items.size() ? items[index] : tuple;
}

// A tuple is opened only at its last use, so each is opened once.
std::vector<Timeline::Handle> Timeline::dying_buffers(std::vector<Handle> pending,
                                                      std::size_t step) {
  std::vector<Handle> dying;
  while (!pending.empty()) {
    const Handle handle = pending.back();
    pending.pop_back();
    const Entry& entry = entries_[handle];
    if (entry.buffer.last_step != step || std::exchange(visited_at_[handle], step) == step)
      continue;
    if (entry.is_buffer) dying.push_back(handle);
    pending.insert(pending.end(), entry.items.begin(), entry.items.end());
  }
  return dying;
}

void Timeline::apply(const Reuse& reuse) {
  std::multimap<std::uint64_t, Handle> free;
  for (const Handle handle : dying_buffers(reuse.operands, reuse.step)) {
    if (const auto bytes = entries_[handle].buffer.bytes) free.emplace(*bytes, handle);
  }
  for (std::vector<Handle> pending = reuse.results; !pending.empty();) {
    const Entry& result = entries_[pending.back()];
    pending.pop_back();
    pending.insert(pending.end(), result.items.begin(), result.items.end());
    const auto found = result.buffer.bytes ? free.find(*result.buffer.bytes) : free.end();
    if (found == free.end()) continue;
    entries_[found->second].is_taken_over = true;
    free.erase(found);
  }
}

std::vector<Buffer> Timeline::finish(std::size_t steps) && {
  // A tuple comes after its items.
  for (Handle handle = entries_.size(); handle-- > 0;) {
    const Entry& tuple = entries_[handle];
    for (const Handle item : tuple.items) {
      use(item, tuple.buffer.last_step);
      if (tuple.is_output) entries_[item].is_output = true;
    }
  }
  visited_at_.assign(entries_.size(), SIZE_MAX);
  for (const Reuse& reuse : reuses_) apply(reuse);

  const std::size_t last = std::max<std::size_t>(steps, 1) - 1;
  std::vector<Buffer> buffers;
  for (Entry& entry : entries_) {
    if (!entry.is_buffer) continue;
    Buffer buffer = entry.buffer;
    buffer.first_step = std::min(buffer.first_step, last);
    const std::size_t end = std::min(buffer.last_step, last) + (entry.is_taken_over ? 0 : 1);
    if (entry.base != kNothing) {
      const std::size_t base_last = entries_[entry.base].buffer.last_step;
      buffer.first_step = std::max(buffer.first_step, base_last + 1);
      entry.buffer.last_step = std::max(entry.buffer.last_step, base_last);
    }
    if (buffer.first_step >= end) continue;
    buffer.last_step = end - 1;
    if (entry.is_output && buffer.kind == Buffer::Kind::activation)
      buffer.kind = Buffer::Kind::output;
    buffers.push_back(buffer);
  }
  return buffers;
}

std::vector<std::uint64_t> live_bytes_of(std::span<const Buffer> buffers, std::size_t steps) {
  __extension__ using Wide = __int128;
  std::vector<Wide> changes(steps + 2);
  for (const Buffer& buffer : buffers) {
    changes[buffer.first_step] += buffer.bytes.value_or(0);
    changes[buffer.last_step + 1] -= buffer.bytes.value_or(0);
  }
  std::vector<std::uint64_t> live(steps);
  Wide sum = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    sum += changes[step];
    live[step] = static_cast<std::uint64_t>(std::min<Wide>(sum, UINT64_MAX));
  }
  return live;
}

}  // namespace irlens
