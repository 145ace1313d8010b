// Index arithmetic for moving the elements of small tensors, whose sizes are all numbers.
#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {

Integers row_major_strides(const Sizes& dims) {
  Integers strides(dims.size(), 0);
  // The other sizes of an empty tensor may be so large that their product overflows.
  if (product(dims).is(0)) return strides;
  std::int64_t stride = 1;
  for (std::size_t axis = dims.size(); axis-- > 0; stride *= dims[axis].constant())
    strides[axis] = stride;
  return strides;
}

std::vector<std::size_t> strided_indices(const Sizes& dims, const Integers& strides,
                                         std::int64_t offset) {
  std::vector<std::size_t> indices(static_cast<std::size_t>(product(dims).constant()));
  for (std::size_t flat = 0; flat < indices.size(); ++flat) {
    std::int64_t index = offset;
    auto rest = static_cast<std::int64_t>(flat);
    for (std::size_t axis = dims.size(); axis-- > 0; rest /= dims[axis].constant())
      index += rest % dims[axis].constant() * strides[axis];
    indices[flat] = static_cast<std::size_t>(index);
  }
  return indices;
}

std::vector<std::size_t> broadcast_indices(const Sizes& from, const Sizes& to) {
  Integers strides = row_major_strides(from);
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis].is(1)) strides[axis] = 0;
  }
  strides.insert(strides.begin(), to.size() - from.size(), 0);
  return strided_indices(to, strides);
}

void copy_elements(ShapeCall& call, const Elements& from, const std::vector<std::size_t>& indices) {
  Elements& result = call.output().elements.emplace();
  result.reserve(indices.size());
  for (const std::size_t index : indices)
    result.push_back(index < from.size() ? from[index] : Element());
}

}  // namespace irlens::dialects::onnx_rules
