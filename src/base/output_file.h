#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace irlens {

/// Writes a file whole or not at all: an existing one is replaced only on success.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Takes the next piece of a text that is too large to hold.
using Sink = std::function<void(std::string_view)>;
void write_file_in_pieces(const std::filesystem::path& path,
                          const std::function<void(const Sink&)>& produce);

}  // namespace irlens
