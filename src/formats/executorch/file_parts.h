#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/support/file_range.h"

namespace irlens::executorch {

/// Divides a file's size among its parts. A byte belongs to the first part that claims it.
class FileParts {
 public:
  void claim(std::string_view part, const FileRange& range);
  /// The size of each part that has any bytes, in the order in which they were first claimed.
  Map sizes(Builder& builder) const;

 private:
  std::map<std::uint64_t, std::uint64_t> claimed_;  // Starts and ends; none overlap.
  std::map<std::string, std::size_t, std::less<>> indices_;
  std::vector<std::pair<std::string_view, std::uint64_t>> sizes_;
};

}  // namespace irlens::executorch
