#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "irlens/model.h"

namespace irlens::diffing {

/// Compares symbolic sizes up to renaming. Exporters make up their names, so each symbol is
/// identified by the first axis of a port that has it.
class Symbols {
 public:
  /// Adds the next pair of ports. False if a dynamic size is tied to different sizes in the two
  /// models. An unnamed size of an output is not compared.
  bool add(const Type& a, const Type& b, bool is_input, bool has_expressions);

  /// A key that is equal on both sides for the same expression, or list of expressions.
  std::string canonical(int side, std::string_view expressions) const;
  /// Whether the symbol shows in a port.
  bool knows(int side, std::string_view symbol) const { return places_[side].contains(symbol); }

 private:
  std::array<std::map<std::string_view, std::string>, 2> places_;
  std::size_t next_place_ = 0;
};

/// Removes and returns a name, a number or one other character.
std::string_view take_token(std::string_view& text);
bool is_identifier(std::string_view token);

}  // namespace irlens::diffing
