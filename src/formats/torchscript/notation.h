#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/builder.h"

namespace irlens::torchscript {

constexpr std::string_view kQuote = "\"";

/// `%a : Tensor, %b : int = aten::op[key=1](%c, %d), scope: __module.x # file.py:3:8`
struct NodeLine {
  static std::optional<NodeLine> parse(std::string_view line);

  std::string_view results;
  std::string_view op;
  std::string_view attributes;
  std::string_view scalars;  ///< The other arguments of a Python function.
  std::string_view operands;
  std::string_view scope;
  std::string_view location;
  bool has_other_text = false;  ///< After the operands.
};

/// Takes the name from `%name : Type` and leaves the type, which may be missing.
std::string_view take_declared_name(std::string_view& text);

/// The text must be a copy.
Type parse_type(Builder& builder, std::string_view text, unsigned depth = 0);

/// What a tensor's type says beside its sizes, as metadata. The text must be a copy.
Attributes storage_of(Builder& builder, std::string_view type);

AttributeValue parse_attribute(Builder& builder, std::string_view text, unsigned depth = 0);

/// The value of a `prim::Constant` of that type. A value that is no number is kept as a string.
TensorId constant_tensor(Builder& builder, const Type& type, std::string_view text);

}  // namespace irlens::torchscript
