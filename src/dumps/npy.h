#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dumps/dumped_tensor.h"

// NumPy's .npy and .npz formats.
namespace irlens::dumps {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
/// NumPy refuses a longer header too.
constexpr std::size_t kLongestNpyHeader = 10240;

/// From the first bytes of a file of `size` bytes. It leaves `open` empty. Throws Error if the file
/// is cut off, damaged or holds a pickle.
DumpedTensor parse_npy(std::string_view start, std::uint64_t size);
DumpedTensor read_npy(const std::shared_ptr<const Source>& file);

/// In version 2.0. NumPy must have the type.
std::string npy_header(ElementType element, std::span<const std::int64_t> dims);
/// A whole file. Floating-point types that NumPy lacks become float32.
std::string to_npy(const DumpedTensor& tensor);
/// An archive of .npy files, given by the names of their arrays.
std::string to_npz(const std::vector<std::pair<std::string, std::string>>& files);

}  // namespace irlens::dumps
