#include "diff/differences/symbols.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/strings.h"

namespace irlens::diffing {

std::string_view take_token(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](unsigned char c) {
    return std::isalnum(c) == 0 && c != '_' && c != '.' && c != '%' && c < 0x80;
  });
  const std::string_view token = text.substr(0, std::max<std::size_t>(end - text.begin(), 1));
  text.remove_prefix(token.size());
  return token;
}

bool is_identifier(std::string_view token) {
  const auto first = static_cast<unsigned char>(token[0]);
  return std::isalpha(first) != 0 || first == '_' || first >= 0x80 ||
         (first == '%' && token.size() > 1);
}

// SymPy orders the terms of a sum and the factors of a product by their names.
std::string Symbols::canonical(int side, std::string_view expressions) const {
  std::string text;
  while (!expressions.empty()) {
    std::vector<std::string> tokens;
    char sign = '+';
    for (std::string_view rest = take_until(expressions, ","); !rest.empty();) {
      const std::string_view token = take_token(rest);
      if (token == "+" || token == "-") sign = token[0];
      if (token == "+" || token == "-" || token == " ") continue;
      const auto known = places_[side].find(token);
      const bool is_symbol = is_identifier(token) && !rest.starts_with('(');
      tokens.push_back(concat(sign, !is_symbol ? token
                                    : known == places_[side].end()
                                        ? "?"
                                        : std::string_view(known->second)));
    }
    std::ranges::sort(tokens);
    append(text, join(tokens, " "), ',');
  }
  return text;
}

bool Symbols::add(const Type& a, const Type& b, bool is_input, bool has_expressions) {
  bool are_alike = true;
  for (std::size_t i = 0; i < std::min(a.children.size(), b.children.size()); ++i)
    are_alike = add(a.children[i], b.children[i], is_input, has_expressions) && are_alike;
  for (std::size_t axis = 0; a.dims.size() == b.dims.size() && axis < a.dims.size(); ++axis) {
    const std::array dims{a.dims[axis], b.dims[axis]};
    if (std::ranges::any_of(dims, [&](const Dim& dim) {
          return dim.is_static() || dim.symbol.starts_with("<=") ||
                 (!is_input && dim.symbol.empty());
        }))
      continue;
    const std::string place = concat('#', next_place_++);
    std::array<std::string, 2> meanings;
    for (const int side : {0, 1}) {
      const std::string_view symbol = dims[side].symbol;
      if (symbol.empty()) {
        meanings[side] = has_expressions ? concat('+', place, ',') : place;
      } else if (!has_expressions) {
        meanings[side] = places_[side].emplace(symbol, place).first->second;
      } else {
        for (std::string_view rest = symbol; !rest.empty();) {
          const std::string_view token = take_token(rest);
          if (is_identifier(token) && !rest.starts_with('(')) places_[side].emplace(token, place);
        }
        meanings[side] = canonical(side, symbol);
      }
    }
    are_alike = are_alike && meanings[0] == meanings[1];
  }
  return are_alike;
}

}  // namespace irlens::diffing
