// Comparing sizes. Interval arithmetic decides most comparisons. Where terms depend on each other,
// as in `n - n // 2`, a short search replaces one atom at a time by bounds in terms of its
// operands.
#include <algorithm>
#include <utility>

#include "base/arithmetic.h"
#include "model/polynomial.h"
#include "model/size.h"
#include "model/symbol_table.h"

namespace irlens {
namespace {

bool is_infinite(std::int64_t bound) { return bound == INT64_MIN || bound == INT64_MAX; }

std::int64_t bound_product(std::int64_t a, std::int64_t b) {
  if (a == 0 || b == 0) return 0;
  const std::int64_t infinity = (a < 0) == (b < 0) ? INT64_MAX : INT64_MIN;
  if (is_infinite(a) || is_infinite(b)) return infinity;
  return checked_signed_product(a, b).value_or(infinity);
}

Interval interval_product(Interval a, Interval b) {
  const auto [low, high] =
      std::minmax({bound_product(a.low, b.low), bound_product(a.low, b.high),
                   bound_product(a.high, b.low), bound_product(a.high, b.high)});
  return {low, high};
}

Interval interval_sum(Interval a, Interval b) {
  Interval sum;
  if (a.low != INT64_MIN && b.low != INT64_MIN)
    sum.low = checked_signed_sum(a.low, b.low).value_or(a.low > 0 ? INT64_MAX : INT64_MIN);
  if (a.high != INT64_MAX && b.high != INT64_MAX)
    sum.high = checked_signed_sum(a.high, b.high).value_or(a.high > 0 ? INT64_MAX : INT64_MIN);
  return sum;
}

Interval interval_quotient(Interval a, Interval b) {
  if (b.low < 0) return {};
  // A run that divides by 0 gives no result.
  b = {std::max<std::int64_t>(b.low, 1), std::max<std::int64_t>(b.high, 1)};
  const auto divided = [](std::int64_t bound, std::int64_t divisor) {
    return is_infinite(bound) ? bound : floor_div(bound, divisor).constant();
  };
  return {divided(a.low, a.low < 0 ? b.low : b.high), divided(a.high, a.high < 0 ? b.high : b.low)};
}

Interval intersection(Interval a, Interval b) {
  return {std::max(a.low, b.low), std::min(a.high, b.high)};
}

Interval atom_bounds(const Atom& atom) {
  if (atom.kind == Atom::Kind::symbol) return atom.assumed;
  const Interval a = bounds_of(atom.a);
  const Interval b = bounds_of(atom.b);
  if (atom.kind == Atom::Kind::floor_div)
    return intersection(atom.assumed, interval_quotient(a, b));
  return intersection(atom.assumed,
                      atom.kind == Atom::Kind::min
                          ? Interval{std::min(a.low, b.low), std::min(a.high, b.high)}
                          : Interval{std::max(a.low, b.low), std::max(a.high, b.high)});
}

// Proves that a size is not negative, within a fixed number of steps.
class Prover {
 public:
  bool is_not_negative(const Size& size) {
    if (!size.is_known()) return false;
    const Interval bounds = bounds_of(size);
    if (bounds.low >= 0) return true;
    if (bounds.high < 0 || --steps_left_ < 0) return false;
    const Term* newest = nullptr;
    for (const Term& term : size.variable_part()->terms) {
      if (term.degree == 1 && can_open(*term.atoms[0]) &&
          (newest == nullptr || term.atoms[0]->number > newest->atoms[0]->number))
        newest = &term;
    }
    return newest != nullptr ? holds_opened(size, *newest) : holds_without_a_factor(size);
  }

 private:
  static bool can_open(const Atom& atom) {
    return atom.kind != Atom::Kind::symbol &&
           (atom.kind != Atom::Kind::floor_div || !atom.b.is_symbolic());
  }

  bool holds_opened(const Size& size, const Term& term) {
    const Atom& atom = *term.atoms[0];
    const Size rest = size - sum_of(*size.variable_part()->table, {term});
    const std::int64_t coefficient = term.coefficient;
    if (atom.kind == Atom::Kind::floor_div) {
      // d*(x // d) lies in [x - d + 1, x], and an integer above -1 is not negative.
      const Size bound = coefficient > 0 ? atom.a - atom.b + 1 : atom.a;
      return is_not_negative(rest * atom.b + bound * coefficient + atom.b - 1);
    }
    const bool holds_for_a = is_not_negative(rest + atom.a * coefficient);
    const bool needs_both = (atom.kind == Atom::Kind::min) == (coefficient > 0);
    if (holds_for_a != needs_both) return holds_for_a;
    return is_not_negative(rest + atom.b * coefficient);
  }

  // `a*b - b` is at least `1*b - b`, if a is at least 1 and b is not negative.
  bool holds_without_a_factor(const Size& size) {
    Terms terms = terms_of(size);
    Term& first = terms[0];
    const auto is_positive = [](const Atom* atom) { return atom_bounds(*atom).low >= 1; };
    if (first.degree < 2 || first.coefficient < 0 ||
        !std::ranges::all_of(first.factors(), is_positive))
      return false;
    const Term whole = first;
    for (std::size_t dropped = 0; dropped < whole.degree; ++dropped) {
      first = {whole.coefficient};
      for (std::size_t i = 0; i < whole.degree; ++i) {
        if (i != dropped) first.atoms[first.degree++] = whole.atoms[i];
      }
      if (is_not_negative(sum_of(*size.variable_part()->table, terms))) return true;
    }
    return false;
  }

  int steps_left_ = 24;
};

// Any fixed order will do, as long as it does not depend on addresses.
bool comes_first(const Size& a, const Size& b) {
  if (!a.is_symbolic() || !b.is_symbolic()) return a.is_symbolic();
  return a.variable_part()->number < b.variable_part()->number;
}

Size extreme(Atom::Kind kind, const Size& a, const Size& b) {
  if (!a.is_known() || !b.is_known()) return {};
  const auto beats = [&](const Size& x, const Size& y) {
    return kind == Atom::Kind::max ? is_at_least(x, y) : is_at_least(y, x);
  };
  if (beats(a, b)) return a;
  if (beats(b, a)) return b;
  // min(min(x, 512), 256) is min(x, 256).
  for (const auto& [outer, other] : {std::pair(a, b), std::pair(b, a)}) {
    const Atom* inner = only_atom(outer);
    if (inner == nullptr || inner->kind != kind) continue;
    const Size x = inner->a + outer.constant();
    const Size y = inner->b + outer.constant();
    if (beats(other, x)) return extreme(kind, y, other);
    if (beats(other, y)) return extreme(kind, x, other);
  }
  const auto [first, second] = comes_first(a, b) ? std::pair(a, b) : std::pair(b, a);
  if (!first.is_symbolic()) return {};
  return first.variable_part()->table->intern(kind, first, second);
}

}  // namespace

Interval bounds_of(const Size& size) {
  if (!size.is_known()) return {};
  const Interval constant{size.constant(), size.constant()};
  if (!size.is_symbolic()) return constant;
  Interval sum{0, 0};
  for (const Term& term : size.variable_part()->terms) {
    Interval bounds{term.coefficient, term.coefficient};
    for (const Atom* atom : term.factors()) bounds = interval_product(bounds, atom_bounds(*atom));
    sum = interval_sum(sum, bounds);
  }
  return interval_sum(intersection(sum, size.variable_part()->assumed), constant);
}

bool is_at_least(const Size& a, const Size& b) {
  if (!a.is_known() || !b.is_known()) return false;
  if (a.variable_part() == b.variable_part()) return a.constant() >= b.constant();
  if (bounds_of(a).low >= bounds_of(b).high) return true;
  return Prover().is_not_negative(a - b);
}

bool is_different(const Size& a, const Size& b) {
  if (!a.is_known() || !b.is_known()) return false;
  if (a.variable_part() == b.variable_part()) return a.constant() != b.constant();
  return is_at_least(a, b + 1) || is_at_least(b, a + 1);
}

Size refined(const Size& size) {
  const auto is_plain = [](const Term& term) {
    return std::ranges::all_of(term.factors(),
                               [](const Atom* atom) { return atom->kind == Atom::Kind::symbol; });
  };
  if (!size.is_symbolic() || std::ranges::all_of(size.variable_part()->terms, is_plain))
    return size;
  Size sum = size.constant();
  for (const Term& term : size.variable_part()->terms) {
    Size value = term.coefficient;
    for (const Atom* atom : term.factors()) {
      const Size a = refined(atom->a);
      const Size b = refined(atom->b);
      if (atom->kind == Atom::Kind::symbol) {
        value = value * size.variable_part()->table->find(atom->name);
      } else {
        value = value *
                (atom->kind == Atom::Kind::floor_div ? floor_div(a, b) : extreme(atom->kind, a, b));
      }
    }
    sum = sum + value;
  }
  return sum.is_known() ? sum : size;
}

Size min(const Size& a, const Size& b) { return extreme(Atom::Kind::min, a, b); }
Size max(const Size& a, const Size& b) { return extreme(Atom::Kind::max, a, b); }

}  // namespace irlens
