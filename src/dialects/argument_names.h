#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

// PyTorch's names for the arguments of operators such as `aten::add`, for formats that store none.
namespace irlens {

struct Parameter {
  std::string_view name;  ///< Static. Empty if it is not known.
  bool is_changed = false;
};

/// The parameters on which all overloads with `count` arguments, not counting `out`, agree. A
/// single argument gets no name.
std::vector<Parameter> parameters_of(std::string_view op, std::size_t count);

/// All parameters of one overload, such as `Tensor` or `default`. Empty if it is not known.
std::vector<Parameter> parameters_of(std::string_view op, std::string_view overload);

/// Whether an exported graph could have this overload, given in lower case. True for an operator
/// without known schemas.
bool may_have_overload(std::string_view op, std::string_view overload);

}  // namespace irlens
