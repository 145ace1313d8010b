#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "formats/support/json.h"
#include "model/builder.h"

namespace irlens::torch_export {

/// The one member of a union that is set. Early files list all the others as null.
struct UnionMember {
  explicit UnionMember(const Json& json);

  std::string_view tag;
  const Json* content = nullptr;
};

/// `unknown` for a number that PyTorch's schema does not have.
ElementType element_type(std::int64_t code);

/// Takes a Device, and gives `cuda:0`.
Verbatim device_name(Builder& builder, const Json& json);

class TypeReader {
 public:
  explicit TypeReader(Builder& builder) : builder_(builder) {}

  /// Takes a TensorMeta.
  Type tensor(const Json& json);
  /// Its strides unless it is contiguous, and its device unless that is the CPU, as metadata.
  Attributes storage(const Json& json, const Type& type);
  /// Takes a SymExpr, and gives a copy of its readable form.
  std::string_view expression(const Json& json);

 private:
  Dim size(const Json& json);

  Builder& builder_;
  std::unordered_map<std::string_view, std::string_view> expressions_;
};

}  // namespace irlens::torch_export
