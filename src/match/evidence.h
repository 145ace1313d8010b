#pragma once

#include <cstdint>
#include <string_view>

namespace irlens::matching {

/// Why nodes were matched.
enum class Evidence : std::uint8_t {
  origin,         ///< One file names the other's node, or both name the same earlier node.
  debug_handle,   ///< Both have the same ExecuTorch debug handle.
  weight,         ///< Both read the only weight of one name.
  weight_values,  ///< Both read weights with the same statistics.
  value,          ///< Both produce the value of one name.
  structure,      ///< The same or a related operator, next to matched nodes.
  neighbourhood,  ///< The only unmatched nodes with these neighbours.
  name,           ///< The only unmatched nodes with this name.
  position,       ///< Unrelated operators between matched nodes.
  order,          ///< Nothing tells them from others like them, so they were taken in file order.
};

/// The value of `found_by` in JSON.
constexpr std::string_view to_string(Evidence evidence) {
  constexpr std::string_view kNames[] = {
      "origin",    "debug handle",  "weight", "weight values", "value",
      "structure", "neighbourhood", "name",   "position",      "order"};
  return kNames[static_cast<std::size_t>(evidence)];
}

}  // namespace irlens::matching
