#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace irlens {

/// `did you mean "a" or "b"?` for the candidates nearest to a misspelt name, or empty if none is
/// near.
std::string did_you_mean(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace irlens
