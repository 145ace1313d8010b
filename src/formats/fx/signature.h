#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/support/log.h"

namespace irlens::fx {

/// What an ExportedProgram prints after its code.
struct Signature {
  struct Symbol {
    std::string_view name;
    std::optional<std::int64_t> bounds[2];
  };

  // Roles such as `parameter linear.weight`, by the value's name.
  std::map<std::string, std::string, std::less<>> weights;
  std::map<std::string, std::string, std::less<>> outputs;
  std::vector<Symbol> symbols;
  std::size_t inputs = 0;
};

/// Takes the line with `Graph signature:`, and reads on, at most to a line that starts a graph.
Signature read_signature(std::string_view first, LineScanner& lines, Log::StartsGraph starts_graph);

}  // namespace irlens::fx
