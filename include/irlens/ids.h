#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace irlens {

// Indices into a Model's tables. Ids are model-wide, so a loop body can refer to an outer value.
enum class GraphId : std::uint32_t { none = UINT32_MAX };
enum class NodeId : std::uint32_t { none = UINT32_MAX };
enum class ValueId : std::uint32_t { none = UINT32_MAX };
enum class TensorId : std::uint32_t { none = UINT32_MAX };
enum class TraceId : std::uint32_t { none = UINT32_MAX };
enum class ScopeId : std::uint32_t { root = 0, none = UINT32_MAX };

/// The id as an index.
template <class Id>
constexpr std::size_t row(Id id) {
  static_assert(std::is_enum_v<Id>);
  return static_cast<std::size_t>(id);
}

}  // namespace irlens
