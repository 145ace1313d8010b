#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "formats/support/json.h"
#include "model/builder.h"

namespace irlens::tensorrt {

/// Finds the element type in `Half` or `Channel major FP16 format where channel % 8 == 0`.
ElementType element_in(std::string_view format);

/// A tensor as one layer sees it.
struct TensorView {
  TensorView(Builder& builder, const Json& json);

  std::string_view name;
  Type type;
  std::string_view format;  ///< A copy. It names the element type too.
};

/// The number in ` [profile 2]`, which may stand anywhere in a name.
std::optional<std::size_t> profile_in(std::string_view name);
std::string without_profile(std::string_view name);

}  // namespace irlens::tensorrt
