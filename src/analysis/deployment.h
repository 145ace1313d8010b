#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// What it takes to ship a compiled program. It is about whole graphs, whatever is selected.
struct Deployment {
  struct FilePart {
    std::string_view name;
    std::uint64_t bytes = 0;
  };
  struct Arena {
    std::string_view graph;
    std::size_t number = 0;  ///< From 1, as ExecuTorch counts.
    std::uint64_t bytes = 0;
  };
  struct Backend {
    std::uint64_t calls = 0;
    std::uint64_t payload_bytes = 0;
  };

  explicit Deployment(const Model& model);

  bool is_compiled = false;
  std::vector<FilePart> file_parts;
  std::vector<Arena> arenas;
  std::set<std::string_view> kernels;
  std::map<std::string_view, Backend> backends;
};

}  // namespace irlens
