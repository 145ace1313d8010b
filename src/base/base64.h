#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace irlens {

std::string to_base64(std::string_view bytes);
/// Empty if the text is not Base64.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace irlens
