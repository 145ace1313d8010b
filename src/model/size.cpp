// Sums, products and quotients of sizes. Exact quotients come from multivariate polynomial long
// division; the identities for the others are from Concrete Mathematics, chapter 3.
#include "model/size.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/arithmetic.h"
#include "model/polynomial.h"
#include "model/symbol_table.h"

namespace irlens {
namespace {

bool is_earlier(const Atom* a, const Atom* b) { return a->number < b->number; }

bool is_higher_term(const Term& a, const Term& b) {
  if (a.degree != b.degree) return a.degree > b.degree;
  return std::ranges::lexicographical_compare(a.factors(), b.factors(), is_earlier);
}

SymbolTable& table_of(const Size& a, const Size& b) {
  return *(a.is_symbolic() ? a : b).variable_part()->table;
}

std::optional<Term> term_product(const Term& a, const Term& b) {
  const auto coefficient = checked_signed_product(a.coefficient, b.coefficient);
  if (!coefficient || a.degree + b.degree > Term::kMaxDegree) return std::nullopt;
  Term term{*coefficient, a.degree + b.degree};
  std::ranges::merge(a.factors(), b.factors(), term.atoms.begin(), is_earlier);
  return term;
}

// Empty unless `b` divides `a`.
std::optional<Term> term_quotient(const Term& a, const Term& b) {
  if (a.coefficient == INT64_MIN || a.coefficient % b.coefficient != 0 ||
      !std::ranges::includes(a.factors(), b.factors(), is_earlier))
    return std::nullopt;
  Term term{a.coefficient / b.coefficient, a.degree - b.degree};
  std::ranges::set_difference(a.factors(), b.factors(), term.atoms.begin(), is_earlier);
  return term;
}

// Unknown unless `b` divides `a` as a polynomial.
Size exact_quotient(Size a, const Size& b) {
  if (!a.is_symbolic() && !b.is_symbolic()) return floor_mod(a, b).is(0) ? floor_div(a, b) : Size();
  SymbolTable& table = table_of(a, b);
  const Term divisor = terms_of(b)[0];
  Size quotient = 0;
  while (quotient.is_known() && a.is_known() && !a.is(0)) {
    const std::optional<Term> term = term_quotient(terms_of(a)[0], divisor);
    if (!term) return {};
    const Size part = sum_of(table, {*term});
    quotient = quotient + part;
    a = a - part * b;
  }
  return a.is_known() ? quotient : Size();
}

// The greatest term that divides all of them.
Term common_factor(const Terms& terms) {
  Term common = terms[0];
  for (const Term& term : terms) {
    if (term.coefficient == INT64_MIN) return {};
    Term both{std::gcd(common.coefficient, term.coefficient)};
    const auto end = std::ranges::set_intersection(common.factors(), term.factors(),
                                                   both.atoms.begin(), is_earlier);
    both.degree = static_cast<std::size_t>(end.out - both.atoms.begin());
    common = both;
  }
  return common;
}

std::int64_t floor_quotient(std::int64_t a, std::int64_t b) {
  return a / b - static_cast<std::int64_t>(a % b != 0 && (a < 0) != (b < 0));
}

// `(x // c + y) // d` is `(x + c*y) // (c*d)`. Unknown if the dividend has no such term.
Size merged_quotients(const Size& a, std::int64_t divisor) {
  for (const Term& term : a.variable_part()->terms) {
    const Atom& atom = *term.atoms[0];
    if (term.degree != 1 || term.coefficient != 1 || atom.kind != Atom::Kind::floor_div ||
        atom.b.is_symbolic())
      continue;
    const Size rest = a - sum_of(*a.variable_part()->table, {term});
    return floor_div(atom.a + atom.b * rest, atom.b * divisor);
  }
  return {};
}

// In the result's atom, the divisor divides no coefficient and has no factor in common with all of
// them, the first coefficient is positive, and the constant lies in [0, divisor).
Size quotient_by_positive(const Size& a, std::int64_t divisor) {
  SymbolTable& table = *a.variable_part()->table;
  Terms multiples;
  Terms others;
  std::int64_t common = divisor;
  for (Term term : a.variable_part()->terms) {
    if (term.coefficient == INT64_MIN) return {};
    common = std::gcd(common, term.coefficient);
    const bool is_multiple = term.coefficient % divisor == 0;
    if (is_multiple) term.coefficient /= divisor;
    (is_multiple ? multiples : others).push_back(term);
  }
  const Size whole = table.intern(multiples, floor_quotient(a.constant(), divisor));
  if (others.empty()) return whole;

  for (Term& term : others) term.coefficient /= common;
  const std::int64_t remainder =
      a.constant() % divisor + (a.constant() % divisor < 0 ? divisor : 0);
  const Size rest = table.intern(others, remainder / common);
  divisor /= common;
  if (others[0].coefficient < 0) return whole - floor_div(Size(divisor - 1) - rest, divisor);
  if (const Size merged = merged_quotients(rest, divisor); merged.is_known()) return whole + merged;
  const auto [low, high] = bounds_of(rest);
  if (low != INT64_MIN && high != INT64_MAX &&
      floor_quotient(low, divisor) == floor_quotient(high, divisor))
    return whole + floor_quotient(low, divisor);
  return whole + table.intern(Atom::Kind::floor_div, rest, divisor);
}

Size quotient_by_symbolic(const Size& a, const Size& b) {
  if (const Size exact = exact_quotient(a, b); exact.is_known()) return exact;
  SymbolTable& table = table_of(a, b);
  Terms all = terms_of(a);
  for (const Term& term : terms_of(b)) all.push_back(term);
  const Size common = sum_of(table, {common_factor(all)});
  if (!common.is(1)) return floor_div(exact_quotient(a, common), exact_quotient(b, common));
  return table.intern(Atom::Kind::floor_div, a, b);
}

}  // namespace

Terms terms_of(const Size& size) {
  Terms terms = size.is_symbolic() ? size.variable_part()->terms : Terms();
  if (size.constant() != 0) terms.push_back({size.constant()});
  return terms;
}

Size sum_of(SymbolTable& table, Terms terms) {
  std::ranges::sort(terms, is_higher_term);
  std::size_t kept = 0;
  for (const Term& term : terms) {
    if (kept == 0 || terms[kept - 1].atoms != term.atoms) {
      terms[kept++] = term;
      continue;
    }
    const auto sum = checked_signed_sum(terms[kept - 1].coefficient, term.coefficient);
    if (!sum) return {};
    terms[kept - 1].coefficient = *sum;
  }
  terms.resize(kept);
  const std::int64_t constant = kept > 0 && terms.back().degree == 0 ? terms.back().coefficient : 0;
  std::erase_if(terms, [](const Term& term) { return term.coefficient == 0 || term.degree == 0; });
  return table.intern(std::move(terms), constant);
}

const Atom* only_atom(const Size& size) {
  if (!size.is_symbolic()) return nullptr;
  const Terms& terms = size.variable_part()->terms;
  const bool is_one = terms.size() == 1 && terms[0].degree == 1 && terms[0].coefficient == 1;
  return is_one ? terms[0].atoms[0] : nullptr;
}

Size operator+(const Size& a, const Size& b) {
  const auto constant = checked_signed_sum(a.constant(), b.constant());
  if (!a.is_known() || !b.is_known() || !constant) return {};
  if (!b.is_symbolic()) return {a.variable_part(), *constant};
  if (!a.is_symbolic()) return {b.variable_part(), *constant};
  Terms terms = terms_of(a);
  for (const Term& term : terms_of(b)) terms.push_back(term);
  return sum_of(table_of(a, b), std::move(terms));
}

Size operator-(const Size& a) { return a * -1; }

Size operator-(const Size& a, const Size& b) {
  if (a.is_known() && b.is_known() && a.variable_part() == b.variable_part())
    return checked_signed_difference(a.constant(), b.constant());
  return a + -b;
}

Size operator*(const Size& a, const Size& b) {
  if (a.is(0) || b.is(0)) return 0;
  if (!a.is_known() || !b.is_known()) return {};
  if (!a.is_symbolic() && !b.is_symbolic())
    return checked_signed_product(a.constant(), b.constant());
  if (a.is(1) || b.is(1)) return a.is(1) ? b : a;
  const Terms second = terms_of(b);
  Terms terms;
  for (const Term& x : terms_of(a)) {
    for (const Term& y : second) {
      const std::optional<Term> term = term_product(x, y);
      if (!term || terms.size() > kMaxExpressionSize) return {};
      terms.push_back(*term);
    }
  }
  return sum_of(table_of(a, b), std::move(terms));
}

Size product(const Sizes& sizes) {
  // The numbers are multiplied apart, which makes fewer intermediate polynomials.
  Size numbers = 1;
  Size expressions = 1;
  for (const Size& size : sizes) {
    Size& part = size.is_symbolic() ? expressions : numbers;
    part = part * size;
  }
  return numbers * expressions;
}

Size floor_div(const Size& a, const Size& b) {
  if (!a.is_known() || !b.is_known() || b.is(0)) return {};
  if (a.is(0) || b.is(1)) return a;
  if (b.is_symbolic()) return quotient_by_symbolic(a, b);
  if (b.constant() < 0) return floor_div(-a, -b);
  if (a.is_symbolic()) return quotient_by_positive(a, b.constant());
  return floor_quotient(a.constant(), b.constant());
}

std::int64_t content_of(const Size& size) {
  const Terms terms = terms_of(size);
  return terms.empty() ? 0 : common_factor(terms).coefficient;
}

Size floor_mod(const Size& a, const Size& b) { return a - b * floor_div(a, b); }

Size ceil_div(const Size& a, const Size& b) { return -floor_div(-a, b); }

Size trunc_div(const Size& a, const Size& b) {
  if (!is_at_least(b, 0)) return is_at_least(0, b) ? -trunc_div(a, -b) : Size();
  const Size down = floor_div(a, b);
  if (is_at_least(a, 0) || down == ceil_div(a, b)) return down;
  return floor_div(max(a, 0), b) - floor_div(max(-a, 0), b);
}

}  // namespace irlens
