#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/mlir/aliases.h"
#include "model/builder.h"

namespace irlens::mlir {

/// What `loc(...)` says of a node.
struct Location {
  TraceId trace = TraceId::none;
  ScopeId scope = ScopeId::none;
  std::span<const Origin> origins;
  std::string_view name;     ///< The outermost one, such as `jit(f)/head/dot_general`.
  std::uint32_t column = 0;  ///< In the innermost frame.
};

class Locations {
 public:
  Locations(Builder& builder, const Aliases& aliases) : builder_(builder), aliases_(aliases) {}

  /// Of what is in the parentheses. The text must outlive this object.
  const Location& of(std::string_view text);

 private:
  struct Walk;
  void visit(Walk& walk, std::string_view text, std::string_view function, unsigned depth);

  Builder& builder_;
  const Aliases& aliases_;
  std::unordered_map<std::string_view, Location> known_;
  std::unordered_map<std::string_view, std::string_view> strings_;
};

}  // namespace irlens::mlir
