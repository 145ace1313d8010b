#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/mlir/aliases.h"
#include "model/builder.h"

namespace irlens::mlir {

/// Reads types, each text once. A scalar, a vector and a memref are tensors, whose spelling tells
/// them apart and keeps any encoding or layout.
class Types {
 public:
  Types(Builder& builder, Aliases& aliases) : builder_(builder), aliases_(aliases) {}

  /// The text must outlive this object. Unknown if it is empty.
  const Type& of(std::string_view text, unsigned depth = 0);
  /// The same shape with other elements.
  Type with_element(const Type& shaped, std::string_view element);
  /// The scalar that it is made of.
  Type element_of(const Type& shaped);
  /// The text of its element type.
  static std::string_view element_text(const Type& shaped);

 private:
  Type parse(std::string_view text, unsigned depth);
  Type shaped(std::string_view container, std::string_view contents);
  Type torch_tensor(std::string_view container, std::string_view contents);

  Builder& builder_;
  Aliases& aliases_;
  std::unordered_map<std::string_view, Type> known_;
};

bool is_type(std::string_view token);

/// The types of `(A, B {attributes})` or of one that stands alone.
std::vector<std::string_view> types_in(std::string_view token);

}  // namespace irlens::mlir
