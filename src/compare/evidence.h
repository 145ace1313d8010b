#pragma once

#include <array>
#include <vector>

#include "compare/pairs.h"
#include "irlens/compare.h"

namespace irlens {

struct RunComparison::Evidence {
  std::array<dumps::DumpFiles, 2> files;
  std::array<std::vector<dumps::Run>, 2> runs;
  std::size_t run = 0;                       ///< Which of them the comparison is about.
  std::vector<comparing::ValuePair> pairs;   ///< One for each of `values`.
  std::vector<std::string_view> precisions;  ///< The same.
};

}  // namespace irlens
