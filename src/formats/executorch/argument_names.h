#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace irlens::executorch {

struct Parameter {
  std::string_view name;  ///< Static. Empty if it is not known.
  bool is_changed = false;
};

/// ExecuTorch stores no names for arguments. These are PyTorch's, for an operator such as
/// `aten::add` with this many arguments besides `out`.
std::vector<Parameter> parameters_of(std::string_view op, std::size_t count);

}  // namespace irlens::executorch
