#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "dumps/dumped_tensor.h"

namespace irlens::comparing {

struct SharedAxis {
  std::int64_t size = 1;
  std::array<std::int64_t, 2> strides{};  ///< By side.

  bool operator==(const SharedAxis&) const = default;
};

/// Which elements of two tensors correspond. The axes are in the second one's row-major order.
using Alignment = std::vector<SharedAxis>;

/// The ways that two tensors of as many elements may hold the same, the likeliest first: with axes
/// in another order, or reshaped. With `keeps_order`, that is the row-major order of both.
std::vector<Alignment> alignments(const dumps::DumpedTensor& a, const dumps::DumpedTensor& b,
                                  bool keeps_order);

}  // namespace irlens::comparing
