#pragma once

#include <filesystem>

namespace irlens {

/// Opens a file with the first command in `$BROWSER` that starts, and returns whether one did.
/// Commands are separated by colons and split into words as a shell would, but no shell runs them.
/// `%s` stands for the file, which otherwise comes last.
bool open_in_chosen_browser(const std::filesystem::path& page);

/// The same, but falls back to the desktop's default browser.
bool open_in_browser(const std::filesystem::path& page);

}  // namespace irlens
