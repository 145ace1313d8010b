#pragma once

#include <filesystem>

#include "os/output_file.h"

namespace irlens {

/// Follows links, also to a file that is yet to be made, but not from a descriptor on to its file.
std::filesystem::path link_target(const std::filesystem::path& path);

/// These take what `link_target` gives.
bool is_stream_at(const std::filesystem::path& target);
void append_to_stream(const OutputFile& output, const std::filesystem::path& target);

}  // namespace irlens
