#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// The file size, memory and kernels that a compiled program needs. It ignores any selection.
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

  /// What a delegate call asks the runtime for, outside the arenas, while it runs.
  struct Scratch {
    NodeId call = NodeId::none;
    std::optional<std::uint64_t> bytes;  ///< Empty if it needs some, and its payload does not say.
  };

  explicit Deployment(const Model& model);

  bool is_compiled = false;
  std::vector<FilePart> file_parts;
  std::vector<Arena> arenas;
  /// By method. Calls run one after another, so this is the one that needs most.
  std::map<std::string_view, Scratch> scratch;
  std::set<std::string_view> kernels;
  std::map<std::string_view, Backend> backends;
};

}  // namespace irlens
