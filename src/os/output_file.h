#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

namespace irlens {

/// Writes a file whole or not at all: an existing one is replaced only on success, keeps its owner
/// and permissions, and must not be read-only. Links are followed. A stream is appended to.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Takes the next piece of a text that is too large to hold.
using Sink = std::function<void(std::string_view)>;
void write_file_in_pieces(const std::filesystem::path& path,
                          const std::function<void(const Sink&)>& produce);

struct OutputFile {
  std::filesystem::path path;
  std::function<void(const Sink&)> produce;
};

/// Writes all of the files or none, where the last one refers to the others. At no moment does an
/// old one lie beside a new one, or the last lie there without the rest. None may be a stream.
void write_files_together(std::span<const OutputFile> files);

/// Whether the path leads to a pipe, a device or an open descriptor, such as `/dev/stdout`, or to
/// the file that standard output or standard error goes to.
bool is_stream(const std::filesystem::path& path);

}  // namespace irlens
