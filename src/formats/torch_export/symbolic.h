#pragma once

#include <string>
#include <string_view>

namespace irlens::torch_export {

/// `2*s77` for SymPy's `Mul(Integer(2), Symbol('s77', integer=True))`. Other text stays as it is.
std::string readable_expression(std::string_view text);

}  // namespace irlens::torch_export
