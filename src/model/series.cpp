#include "model/series.h"

#include <cmath>

#include "base/format.h"
#include "base/strings.h"

namespace irlens {
namespace {

void add_ratio(Figure& sum, const Figure& other) {
  if (sum.is_partial) return sum.number.reset();
  if (!other.number) return;
  const double numerator =
      sum.number.value_or(0) * sum.denominator + *other.number * other.denominator;
  sum.denominator += other.denominator;
  sum.number = sum.number ? numerator / sum.denominator : *other.number;
}

}  // namespace

void Figure::add(const Figure& other, Fold fold) {
  is_partial = is_partial || other.is_partial;
  if (fold == Fold::ratio) return add_ratio(*this, other);
  if (!other.number) return;
  if (number && fold == Fold::sum) {
    *number += *other.number;
  } else if (!number || std::isnan(*other.number) ||
             (fold == Fold::max ? *other.number > *number : *other.number < *number)) {
    number = other.number;
  }
}

Figure Series::fold_over(std::span<const NodeId> ids) const {
  Figure result;
  for (const NodeId id : ids) result.add((*this)[id], fold);
  return result;
}

std::string Series::text(double number) const {
  if (unit == units::kMilliseconds) return formatted("{:.4f} ms", number);
  const bool is_count = number >= 0 && number < 0x1p64 && number == std::trunc(number);
  if (is_count && unit == units::kBytes) return human_bytes(static_cast<std::uint64_t>(number));
  if (is_count && unit == units::kMacs) return human_count(static_cast<std::uint64_t>(number));
  if ((unit == units::kMacsPerSecond || unit == units::kBytesPerSecond) && number >= 0 &&
      number < 0x1p63) {
    const std::string count = human_count(static_cast<std::uint64_t>(number));
    return concat(count, count.find(' ') == std::string::npos ? " " : "", unit);
  }
  const std::string suffix = unit.empty() ? "" : ' ' + unit;
  // From here on, four significant digits would need an exponent.
  constexpr double kLeastWithCommas = 1000;
  const double size = std::round(std::abs(number));
  if (size >= kLeastWithCommas && is_whole_number(size))
    return concat(number < 0 ? "-" : "", with_commas(static_cast<std::uint64_t>(size)), suffix);
  return formatted("{:.4g}{}", number, suffix);
}

std::string Series::text(const Figure& figure) const {
  if (!figure.number) return figure.is_partial ? "?" : "";
  if (!figure.is_partial) return text(*figure.number);
  if (fold == Fold::sum) return *figure.number == 0 ? "?" : text(*figure.number) + " + ?";
  return text(*figure.number) + (fold == Fold::max ? " or more" : " or less");
}

bool is_whole_number(double number) {
  return std::abs(number) <= 0x1p53 && number == std::trunc(number);
}

std::string_view to_string(Fold fold) {
  constexpr std::string_view kNames[] = {"sum", "max", "min", "ratio"};
  return kNames[row(fold)];
}

}  // namespace irlens
