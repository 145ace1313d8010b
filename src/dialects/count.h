#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>

#include "base/arithmetic.h"
#include "dialects/operator.h"
#include "irlens/type.h"
#include "model/size.h"

namespace irlens::dialects {

/// While one exists, counts on this thread take symbolic sizes as `size_of` gives them. So the
/// dialects' formulas yield expressions too, without each passing a table of symbols along.
class SymbolicCounts {
 public:
  explicit SymbolicCounts(std::function<Size(const Dim&)> size_of);
  SymbolicCounts(const SymbolicCounts&) = delete;
  SymbolicCounts& operator=(const SymbolicCounts&) = delete;
  ~SymbolicCounts();

  /// Unknown if none exists.
  static Size size_of(const Dim& dim);

 private:
  std::function<Size(const Dim&)> size_of_;
  const SymbolicCounts* outer_;
};

/// A number that may be unknown. Arithmetic on an unknown one, or past 64 bits, gives an unknown
/// one.
struct Count {
  Count() = default;
  Count(std::uint64_t known) : value(known) {}
  Count(std::optional<std::uint64_t> maybe) : value(maybe) {}
  static Count of(const Size& size);

  operator Work() const {
    return {value, value ? Work::Missing::nothing : Work::Missing::shapes, formula};
  }
  Count otherwise(Count other) const {
    return value || (formula.is_known() && !other.value) ? *this : other;
  }

  friend Count operator*(Count a, Count b) {
    return a.value && b.value ? checked_product(a.value, b.value) : of(a.size() * b.size());
  }
  friend Count operator+(Count a, Count b) {
    if (!a.value || !b.value) return of(a.size() + b.size());
    return *a.value <= UINT64_MAX - *b.value ? *a.value + *b.value : Count();
  }
  /// Unknown unless it divides evenly.
  friend Count operator/(Count a, Count b) {
    if (a.value && b.value)
      return *b.value != 0 && *a.value % *b.value == 0 ? *a.value / *b.value : Count();
    return floor_mod(a.size(), b.size()).is(0) ? of(floor_div(a.size(), b.size())) : Count();
  }
  /// False unless both are numbers.
  bool is(Count other) const { return value && value == other.value; }

  std::optional<std::uint64_t> value;
  Size formula;  ///< Only without a value, and under SymbolicCounts.

 private:
  Size size() const { return value && *value <= INT64_MAX ? Size(*value) : formula; }
};

Count elements(const Type& type);
/// A negative axis counts from the end.
Count extent(const Type& type, std::int64_t axis);
/// The product of all sizes but that of one axis.
Count elements_without(const Type& type, std::int64_t axis);

}  // namespace irlens::dialects
