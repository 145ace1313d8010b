#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace irlens::lazy {

/// `%3 = [Float[2]] aten::add(%1, %2.0), alpha=1`, taken apart.
struct NodeLine {
  struct Use {
    std::string_view name;  ///< With its `%`, and without the index.
    std::size_t index = 0;
  };

  /// Where `%3 = ` starts. A log may put anything before it.
  static std::size_t find_start(std::string_view line);
  /// Parses a line from that start. Empty if it is no node.
  static std::optional<NodeLine> parse(std::string_view line);

  std::string_view name;
  std::string_view shape;
  std::string_view op;
  std::vector<Use> operands;
  std::string_view tail;  ///< All that follows the operands.
  std::vector<std::pair<std::string_view, std::string_view>> attributes;
  /// Whether an attribute ran into other text, which was cut off. It happens when another writer
  /// prints before the line has ended.
  bool has_other_text = false;
  bool is_regular = true;  ///< Whether the tail is `, key=value` for each attribute, and no more.
};

}  // namespace irlens::lazy
