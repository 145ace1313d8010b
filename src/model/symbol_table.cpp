#include "model/symbol_table.h"

#include <algorithm>

#include "base/arithmetic.h"

namespace irlens {
namespace {

std::size_t written_size_of(const Size& size) {
  return size.is_symbolic() ? size.variable_part()->written_size + 1 : 1;
}

SymbolKind symbols_of(const Size& size) {
  return size.is_symbolic() ? size.variable_part()->symbols : SymbolKind::input_size;
}

}  // namespace

std::size_t SizeHash::operator()(const Size& size) const {
  return mix(std::hash<const Polynomial*>()(size.variable_part()),
             static_cast<std::uint64_t>(size.constant()));
}

bool Size::depends_on_data() const { return symbols_of(*this) != SymbolKind::input_size; }
bool Size::has_element_symbol() const { return symbols_of(*this) == SymbolKind::element; }

Size SymbolTable::symbol(std::string_view name, SymbolKind kind) {
  if (const Size known = find(name); known.is_known()) return known;
  Atom& atom = atoms_.emplace_back(
      Atom{.name = std::string(name), .symbols = kind, .number = atoms_.size()});
  if (kind != SymbolKind::element) atom.assumed.low = kind == SymbolKind::input_size ? 1 : 0;
  symbols_.emplace(atom.name, &atom);
  return size_of(atom);
}

Size SymbolTable::find(std::string_view name) {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? Size() : size_of(*found->second);
}

Size SymbolTable::size_of(const Atom& atom) {
  return intern({Term{.degree = 1, .atoms = {&atom}}}, 0);
}

Size SymbolTable::intern(Terms terms, std::int64_t constant) {
  if (terms.empty()) return constant;
  std::uint64_t hash = 0;
  Polynomial made{.table = this, .number = polynomials_.size()};
  for (const Term& term : terms) {
    hash = mix(hash, static_cast<std::uint64_t>(term.coefficient));
    for (const Atom* atom : term.factors()) {
      hash = mix(hash, atom->number);
      made.symbols = std::max(made.symbols, atom->symbols);
      made.written_size += atom->written_size + 1;
    }
  }
  if (made.written_size > kMaxExpressionSize) return {};
  for (auto [same, end] = polynomials_by_hash_.equal_range(hash); same != end; ++same) {
    if (same->second->terms == terms) return {same->second, constant};
  }
  made.terms = std::move(terms);
  const Polynomial* added = &polynomials_.emplace_back(std::move(made));
  polynomials_by_hash_.emplace(hash, added);
  return {added, constant};
}

Size SymbolTable::intern(Atom::Kind kind, const Size& a, const Size& b) {
  const std::size_t hash = mix(mix(SizeHash()(a), SizeHash()(b)), static_cast<std::uint64_t>(kind));
  for (auto [same, end] = atoms_by_hash_.equal_range(hash); same != end; ++same) {
    const Atom& atom = *same->second;
    if (atom.kind == kind && atom.a == a && atom.b == b) return size_of(atom);
  }
  const Atom& added =
      atoms_.emplace_back(Atom{.kind = kind,
                               .a = a,
                               .b = b,
                               .symbols = std::max(symbols_of(a), symbols_of(b)),
                               .written_size = written_size_of(a) + written_size_of(b) + 1,
                               .number = atoms_.size()});
  atoms_by_hash_.emplace(hash, &added);
  return size_of(added);
}

void SymbolTable::raise_low(Interval& assumed, std::int64_t low) {
  undo_.emplace_back(&assumed, assumed.low);
  assumed.low = low;
}

void SymbolTable::assume_at_least(const Size& size, std::int64_t low) {
  if (!size.is_symbolic()) return;
  const Polynomial& polynomial = *size.variable_part();
  const std::optional<std::int64_t> bound = (Size(low) - size.constant()).number();
  if (!bound || *bound <= polynomial.assumed.low) return;
  raise_low(polynomial.assumed, *bound);

  const Term& term = polynomial.terms[0];
  if (polynomial.terms.size() != 1 || term.degree != 1 || term.coefficient < 0) return;
  const Atom& atom = *term.atoms[0];
  const std::int64_t atom_low = ceil_div(*bound, term.coefficient).number().value_or(INT64_MIN);
  if (atom_low <= atom.assumed.low) return;
  raise_low(atom.assumed, atom_low);
  if (atom.kind == Atom::Kind::min) {
    assume_at_least(atom.a, atom_low);
    assume_at_least(atom.b, atom_low);
  } else if (atom.kind == Atom::Kind::floor_div && !atom.b.is_symbolic()) {
    if (const auto dividend = (atom.b * atom_low).number()) assume_at_least(atom.a, *dividend);
  }
}

void SymbolTable::forget_since(std::size_t count) {
  for (; undo_.size() > count; undo_.pop_back()) undo_.back().first->low = undo_.back().second;
}

}  // namespace irlens
