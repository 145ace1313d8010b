#include "base/parse_real.h"

#include <fast_float/fast_float.h>

namespace irlens {

std::optional<double> take_real(std::string_view& text) {
  double number = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::invalid_argument) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

std::optional<double> parse_real(std::string_view text) {
  const std::optional<double> number = take_real(text);
  return text.empty() ? number : std::nullopt;
}

}  // namespace irlens
