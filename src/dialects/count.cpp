#include "dialects/count.h"

#include <utility>

namespace irlens::dialects {
namespace {

thread_local const SymbolicCounts* innermost_counts = nullptr;

Count extent_of(const Dim& dim) {
  return dim.is_static() ? static_cast<std::uint64_t>(dim.size)
                         : Count::of(SymbolicCounts::size_of(dim));
}

}  // namespace

SymbolicCounts::SymbolicCounts(std::function<Size(const Dim&)> size_of)
    : size_of_(std::move(size_of)), outer_(std::exchange(innermost_counts, this)) {}

SymbolicCounts::~SymbolicCounts() { innermost_counts = outer_; }

Size SymbolicCounts::size_of(const Dim& dim) {
  return innermost_counts != nullptr ? innermost_counts->size_of_(dim) : Size();
}

Count Count::of(const Size& size) {
  Count count;
  if (size.is_symbolic()) count.formula = size;
  if (size.number().value_or(-1) >= 0) count.value = static_cast<std::uint64_t>(size.constant());
  return count;
}

Count elements(const Type& type) {
  if (const auto count = type.element_count(); count || !type.ranked) return count;
  Count product = 1;
  for (const Dim& dim : type.dims) product = product * extent_of(dim);
  return product;
}

Count extent(const Type& type, std::int64_t axis) {
  if (axis < 0) axis += std::ssize(type.dims);
  if (axis < 0 || axis >= std::ssize(type.dims)) return {};
  return extent_of(type.dims[static_cast<std::size_t>(axis)]);
}

Count elements_without(const Type& type, std::int64_t axis) {
  if (axis < 0) axis += std::ssize(type.dims);
  if (axis < 0 || axis >= std::ssize(type.dims)) return {};
  Count product = 1;
  for (std::int64_t other = 0; other < std::ssize(type.dims); ++other) {
    if (other != axis) product = product * extent(type, other);
  }
  return product;
}

}  // namespace irlens::dialects
