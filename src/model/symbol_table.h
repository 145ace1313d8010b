#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/polynomial.h"
#include "model/size.h"

namespace irlens {

/// Owns symbols and the expressions that are made of them. Do not mix the sizes of two tables.
class SymbolTable {
 public:
  SymbolTable() = default;
  SymbolTable(const SymbolTable&) = delete;
  SymbolTable& operator=(const SymbolTable&) = delete;

  /// Finds or adds a symbol. An input's size is taken to be at least 1, and one that depends on
  /// data at least 0.
  Size symbol(std::string_view name, SymbolKind kind = SymbolKind::input_size);
  /// Unknown if there is no symbol of that name.
  Size find(std::string_view name);

  /// Records that `size >= low` in every run that gets this far, for later simplifications.
  void assume_at_least(const Size& size, std::int64_t low);
  /// `forget_since(assumption_count())` undoes later assumptions, such as those inside a branch.
  std::size_t assumption_count() const { return undo_.size(); }
  void forget_since(std::size_t count);

  /// For the files of Size. These do not simplify.
  Size intern(Terms terms, std::int64_t constant);
  Size intern(Atom::Kind kind, const Size& a, const Size& b);

 private:
  Size size_of(const Atom& atom);
  void raise_low(Interval& assumed, std::int64_t low);

  std::deque<Atom> atoms_;
  std::deque<Polynomial> polynomials_;
  std::unordered_map<std::string_view, const Atom*> symbols_;
  std::unordered_multimap<std::size_t, const Atom*> atoms_by_hash_;
  std::unordered_multimap<std::size_t, const Polynomial*> polynomials_by_hash_;
  std::vector<std::pair<Interval*, std::int64_t>> undo_;
};

/// Reads an expression as Python, SymPy or irlens prints it, such as `2*s0 + 1`, `(n + 1)//2` or
/// `Max(1, floor(n/2))`. `symbol` gives the meaning of each name. Unknown for any other text.
Size parse_size(std::string_view text, const std::function<Size(std::string_view)>& symbol);

}  // namespace irlens
