#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "dialects/count.h"
#include "dialects/table.h"
#include "irlens/model.h"

namespace irlens::dialects {

/// One node, as the functions in a dialect's table see it. An operand or result that it lacks has
/// an unknown type.
class Call {
 public:
  /// One of PyTorch's arguments. Formats keep it under its name, as `arg2`, or by position alone.
  struct Argument {
    std::string_view name;
    std::size_t position = 0;
  };

  bool has_input(std::size_t i) const {
    return i < node.inputs.size() && node.inputs[i].value != ValueId::none;
  }
  const Type& input(std::size_t i) const;
  const Type& output(std::size_t i = 0) const;
  /// The operand with this role.
  const Type& input_named(std::string_view name) const;
  /// All tensors that an argument passes, such as those of a list.
  std::vector<const Type*> inputs(Argument argument) const;
  const Type& input(Argument argument) const;

  /// Null if there is none.
  const AttributeValue* attribute(std::string_view name) const;
  const AttributeValue* attribute(Argument argument) const;
  /// A string or a word. Empty for anything else.
  std::string_view text(std::string_view name) const;
  /// An integer or a flag. Unknown if it is something else, such as a function's parameter.
  std::optional<std::int64_t> integer(std::string_view name, std::int64_t if_absent) const;
  /// An attribute that must be there, and not negative.
  Count size(std::string_view name) const;
  /// Integers or flags, from an attribute or from constant operands as TorchScript has them.
  std::optional<std::vector<std::int64_t>> integers(Argument argument) const;

  const Model& model;
  const Node& node;
  const Operator& op;
};

/// The integers of a number, a flag, a list, or a text such as `2 2` or `{1,0}`.
std::optional<std::vector<std::int64_t>> integers_of(const AttributeValue& value);

/// A string or a word. Empty for anything else.
std::string_view text_of(const AttributeValue* value);

}  // namespace irlens::dialects
