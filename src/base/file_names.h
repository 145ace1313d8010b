#pragma once

#include <set>
#include <string>
#include <string_view>

namespace irlens {

/// A name that stays inside its folder, is not hidden, and means nothing to a shell.
std::string harmless_file_name(std::string_view wanted);

/// The same, with a number if it is among those taken, in any letter case. It adds itself to them.
std::string unused_file_name(std::string_view wanted, std::set<std::string>& taken);

}  // namespace irlens
