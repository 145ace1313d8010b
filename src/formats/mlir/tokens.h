#pragma once

#include <string>
#include <string_view>
#include <vector>

// The tokens of MLIR's text. A token is a view of it, and its first character tells its kind.
// Everything in brackets is one token, and a name keeps the `<...>` that follows it.
namespace irlens::mlir {

/// Removes spaces and comments. Returns whether a line ended.
bool skip_space(std::string_view& text);

/// Empty at the end. A bracket that is never closed takes all the rest.
std::string_view take_token(std::string_view& text);
std::string_view peek_token(std::string_view text);
std::vector<std::string_view> tokens_of(std::string_view text);

/// What is inside the token's brackets: `2xf32` of `tensor<2xf32>`.
std::string_view contents_of(std::string_view token);
/// What precedes them: `tensor`.
std::string_view head_of(std::string_view token);

/// Splits at the commas that are in no bracket. The items are trimmed.
std::vector<std::string_view> comma_separated(std::string_view text);

/// The text from the start of one token to the end of a later one.
inline std::string_view spanning(std::string_view first, std::string_view last) {
  return {first.data(), last.data() + last.size()};
}

inline bool is_word(std::string_view token) {
  return !token.empty() &&
         (token[0] == '_' || ((token[0] | 0x20) >= 'a' && (token[0] | 0x20) <= 'z'));
}
/// Such as `arith.addf`.
bool is_operator_name(std::string_view token);

/// The value of a string, or a symbol's name without its `@`. Other tokens stay as they are.
std::string string_value(std::string_view token);
/// The reverse, for a string.
std::string string_literal(std::string_view value);

}  // namespace irlens::mlir
