#pragma once

#include <filesystem>
#include <string_view>

namespace irlens {

/// Writes a file whole or not at all: an existing one is replaced only on success.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace irlens
