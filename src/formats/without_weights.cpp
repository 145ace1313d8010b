#include "formats/without_weights.h"

#include <algorithm>
#include <map>

#include "formats/onnx/protobuf.h"
#include "formats/support/zip_directory.h"
#include "irlens/error.h"

namespace irlens {
namespace {

using Gaps = std::map<std::uint64_t, std::uint64_t>;  // From the start of each to its end.

// Follows a path of fields through a protobuf file, and reads little more than their headers.
class FieldFinder {
 public:
  explicit FieldFinder(const Source& source) : source_(source) {}

  void find(std::span<const std::uint32_t> path, std::uint64_t at, std::uint64_t end, Gaps& found) {
    while (at < end) {
      const std::string_view header = header_at(at);
      onnx::Message field(header);
      field.next();
      std::uint64_t size = 0;
      if (field.key() == onnx::bytes(field.tag())) {
        size = field.get_varint();
      } else {
        field.skip();
      }
      at += header.size() - field.rest().size();
      if (at > end || size > end - at) throw onnx::Corrupt();
      if (field.tag() == path[0] && size >= kLargeWeightBytes) {
        if (path.size() == 1) found[at] = at + size;
        if (path.size() > 1) find(path.subspan(1), at, at + size, found);
      }
      at += size;
    }
  }

 private:
  std::string_view header_at(std::uint64_t at) {
    constexpr std::uint64_t kLongestHeader = 20;
    if (at + kLongestHeader > start_ + window_.size()) {
      start_ = at;
      window_ = source_.read(at, std::min(kLargeWeightBytes, source_.size() - at));
    }
    return std::string_view(window_).substr(at - start_, kLongestHeader);
  }

  const Source& source_;
  std::string window_;
  std::uint64_t start_ = 0;
};

Gaps onnx_weights(const Source& source) {
  constexpr std::uint32_t kPath[] = {onnx::ModelProto::kGraph, onnx::GraphProto::kInitializer,
                                     onnx::TensorProto::kRawData};
  Gaps found;
  FieldFinder(source).find(kPath, 0, source.size(), found);
  return found;
}

Gaps archived_weights(const Source& source, std::span<char> copy) {
  constexpr std::size_t kLargestDirectory = 4U << 20U;
  const std::span<char> tail = copy.last(std::min(copy.size(), kLargestDirectory));
  source.read_into(copy.size() - tail.size(), tail);
  Gaps found;
  for (const auto& [name, entry] : read_zip_directory({&source, 0, {copy.data(), copy.size()}})) {
    const bool is_weight = name.find("/data/weights/weight_") != std::string::npos ||
                           name.find("/data/constants/tensor_") != std::string::npos;
    if (is_weight && !entry.is_deflated && entry.size >= kLargeWeightBytes)
      found[entry.stored.offset] = entry.stored.offset + entry.size;
  }
  return found;
}

// A damaged file is copied whole, for its reader to say what is wrong.
Gaps large_weights(const Source& source, std::span<char> copy) {
  if (source.size() < kLargeWeightBytes) return {};
  try {
    const std::string start = source.read(0, 4);
    if (ZipArchive::recognises(start)) return archived_weights(source, copy);
    return start[0] == onnx::varint(onnx::ModelProto::kIrVersion) ? onnx_weights(source) : Gaps();
  } catch (const onnx::Corrupt&) {
    return {};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void copy_without_weights(const Source& source, std::span<char> copy) {
  Gaps gaps = large_weights(source, copy);
  gaps[copy.size()] = copy.size();
  for (std::uint64_t at = 0; const auto& [start, end] : gaps) {
    if (start > at) source.read_into(at, copy.subspan(at, start - at));
    at = std::max(at, end);
  }
}

}  // namespace irlens
