#pragma once

#include <string>
#include <string_view>

namespace irlens {

/// What a file that no reader recognises seems to be, and what to do about it.
std::string why_unsupported(std::string_view bytes);

}  // namespace irlens
