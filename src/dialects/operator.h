#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/size.h"

namespace irlens {

enum class OperatorKind : std::uint8_t {
  other,
  convolution,
  matmul,
  attention,
  activation,
  normalization,
  reduction,
  elementwise,
  layout,
  indexing,
  shape,
  conversion,
  control_flow,
  delegate,
};

std::string_view to_string(OperatorKind kind);

/// False for the kinds that only move, convert or combine data element by element.
bool does_the_work(OperatorKind kind);

/// Whether running a node does more than compute its results.
enum class Effects : std::uint8_t { none, some, unknown };

/// Multiply-accumulates, or why they cannot be counted.
struct Work {
  enum class Missing : std::uint8_t {
    nothing,
    shapes,    ///< A size that the formula needs is symbolic or not stated.
    formula,   ///< The operator is known, and irlens cannot count it; its work may depend on data.
    contents,  ///< A plug-in, a fused kernel or a delegate that does not show what it runs.
    meaning,   ///< No dialect knows the operator.
  };

  std::optional<std::uint64_t> macs;
  Missing missing = Missing::nothing;
  Size formula;  ///< For symbolic sizes, under dialects::SymbolicCounts.
};

}  // namespace irlens
