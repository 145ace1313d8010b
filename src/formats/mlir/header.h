#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/mlir/syntax.h"

namespace irlens::mlir {

/// A value's name in an operation's text.
struct Mention {
  enum class Role : std::uint8_t {
    use,         ///< Unless no value has that name and the operation has a region.
    definition,  ///< Of a region's argument, as in `%i = %start`.
    tie,         ///< In the place of a result's type, as IREE writes it.
  };

  std::string_view name;  ///< With any `#2`.
  Role role = Role::use;
  std::size_t region = 0;    ///< How many regions come before it.
  std::string_view after;    ///< The rest of its bracket, where its type may be.
  std::string_view keyword;  ///< The word before its bracket, such as `ins`.
};

/// An operation's text without its regions, sorted into what all dialects write alike.
struct Header {
  explicit Header(const Operation& operation);

  /// The types after the last `->`. `has_arrow` tells none from no such list.
  std::vector<std::string_view> types_after_arrow() const;
  /// Those in the parentheses before it.
  std::vector<std::string_view> types_before_arrow() const;
  bool has_arrow() const;

  std::vector<Mention> mentions;
  std::vector<std::string_view> successors;
  std::vector<std::string_view> dictionaries;                        ///< Without their braces.
  std::vector<std::pair<std::string_view, std::string_view>> named;  ///< `key = value`
  std::vector<std::string_view>
      types;                           ///< The tokens from the `:` or `->` on that are about types.
  std::vector<std::string_view> rest;  ///< All other tokens.
  std::string_view location;
};

/// `%name: type {attributes} loc(...)`
struct Argument {
  explicit Argument(std::string_view after_name);

  std::string_view type;
  std::string_view dictionary;
  std::string_view location;
};

}  // namespace irlens::mlir
