#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "irlens/model.h"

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

struct OperatorTraits {
  OperatorKind kind = OperatorKind::other;
  bool commutative = false;
};

std::string_view to_string(OperatorKind kind);

/// False for the kinds that move, convert or combine data element by element.
bool does_the_work(OperatorKind kind);

/// Classifies operators by name, whatever their letter case and underscores.
class OperatorTable {
 public:
  OperatorTraits of(const Node& node);

 private:
  std::unordered_map<std::string_view, OperatorTraits> known_;
};

}  // namespace irlens
