#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/memory/lifetimes.h"

namespace irlens {

/// The buffers of one graph as they are made and used. It knows nothing of operators.
class Timeline {
 public:
  /// A buffer, a tuple of handles, or `kNothing`. A view has the handle of its base.
  using Handle = std::size_t;
  static constexpr Handle kNothing = 0;

  Handle add(const Buffer& buffer);
  Handle add_tuple(std::vector<Handle> items);
  /// For what is either a view of a part of `base` or a copy of that part. It counts only after
  /// `base` has died, which is the least that both cases need.
  Handle add_view_or_copy(const Buffer& buffer, Handle base);
  /// Each buffer of `results` may take over one of `operands` that dies at this step.
  void allow_reuse(std::vector<Handle> results, std::vector<Handle> operands, std::size_t step);

  void use(Handle handle, std::size_t step);
  /// It is live to the end, and nothing takes it over.
  void keep(Handle handle) { use(handle, kForever); }
  /// The graph returns it.
  void mark_output(Handle handle);

  /// Null for a tuple and for `kNothing`.
  const Buffer* buffer(Handle handle) const;
  /// The handle itself if it is no tuple.
  Handle item(Handle tuple, std::size_t index) const;

  /// The buffers that are ever live, with their final lifetimes.
  std::vector<Buffer> finish(std::size_t steps) &&;

 private:
  static constexpr std::size_t kForever = SIZE_MAX - 1;

  struct Entry {
    Buffer buffer;  // A tuple has only the last step.
    bool is_buffer = false;
    bool is_output = false;
    bool is_taken_over = false;
    std::vector<Handle> items;
    Handle base = kNothing;
    std::uint64_t copied_bytes = 0;
  };
  struct Reuse {
    std::vector<Handle> results;
    std::vector<Handle> operands;
    std::size_t step;
  };

  std::vector<Handle> dying_buffers(std::vector<Handle> pending, std::size_t step);
  void apply(const Reuse& reuse);

  std::vector<Entry> entries_{1};
  std::vector<Reuse> reuses_;
  std::vector<std::size_t> visited_at_;
};

/// By step, the sum of the live buffers of known size. A sum that does not fit is UINT64_MAX.
std::vector<std::uint64_t> live_bytes_of(std::span<const Buffer> buffers, std::size_t steps);

}  // namespace irlens
