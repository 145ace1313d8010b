#pragma once

#include <string>
#include <string_view>

namespace irlens {

/// A name that stays inside its folder, is not hidden, and means nothing to a shell.
std::string harmless_file_name(std::string_view wanted);

}  // namespace irlens
