// Sizes to text and back. The parser is by recursive descent.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "base/ascii.h"
#include "base/parse_real.h"
#include "base/strings.h"
#include "model/nesting.h"
#include "model/polynomial.h"
#include "model/size.h"
#include "model/symbol_table.h"

namespace irlens {
namespace {

bool is_name_character(char c) {
  return is_digit(c) || is_letter(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

// A file may name a symbol `past + 1` or `batch size`, which needs brackets inside a product.
bool is_one_word(std::string_view text) { return std::ranges::all_of(text, is_name_character); }

std::string operand_text(const Size& size) {
  std::string text = to_string(size);
  const Atom* atom = size.constant() == 0 ? only_atom(size) : nullptr;
  const bool is_call =
      atom != nullptr && (atom->kind == Atom::Kind::min || atom->kind == Atom::Kind::max);
  return is_call || is_one_word(text) ? text : concat('(', text, ')');
}

std::string atom_text(const Atom& atom, bool is_factor) {
  if (atom.kind == Atom::Kind::symbol)
    return is_factor && !is_one_word(atom.name) ? concat('(', atom.name, ')') : atom.name;
  if (atom.kind == Atom::Kind::floor_div) {
    std::string text = concat(operand_text(atom.a), " // ", operand_text(atom.b));
    return is_factor ? concat('(', text, ')') : text;
  }
  std::string a = to_string(atom.a);
  std::string b = to_string(atom.b);
  if (atom.b.is_symbolic() && b < a) std::swap(a, b);
  return concat(atom.kind == Atom::Kind::min ? "min(" : "max(", a, ", ", b, ')');
}

// The text does not depend on the order in which a file introduces its symbols.
struct WrittenTerm {
  bool is_negative = false;
  std::size_t missing_degree = 0;
  std::string factors;
  std::uint64_t magnitude = 0;

  auto operator<=>(const WrittenTerm&) const = default;
};

WrittenTerm written(const Term& term) {
  const auto bits = static_cast<std::uint64_t>(term.coefficient);
  std::vector<std::string> factors;
  for (const Atom* atom : term.factors())
    factors.push_back(atom_text(*atom, term.degree > 1 || term.coefficient != 1));
  std::ranges::sort(factors);
  return {term.coefficient < 0, Term::kMaxDegree - term.degree, join(factors, "*"),
          term.coefficient < 0 ? 0 - bits : bits};
}

void add_symbols(std::set<std::string>& names, const Size& size) {
  for (const Term& term : terms_of(size)) {
    for (const Atom* atom : term.factors()) {
      if (atom->kind == Atom::Kind::symbol) names.insert(atom->name);
      add_symbols(names, atom->a);
      add_symbols(names, atom->b);
    }
  }
}

Size integer_of(double number) {
  constexpr double kLargestExact = 0x1p53;
  return std::abs(number) <= kLargestExact ? Size(static_cast<std::int64_t>(number)) : Size();
}

// SymPy writes `floor(n/2 + 1/2)`, so parts of an expression may be fractions. PyTorch also
// computes with floats, as in `TruncToInt(0.7*ToFloat(n))`. Those are rounded as in a run, so they
// need numbers.
struct Fraction {
  static Fraction of_real(double number) { return {.real = number}; }

  Size whole() const { return denominator.is(1) ? numerator : Size(); }
  Size floor() const {
    return real ? integer_of(std::floor(*real)) : floor_div(numerator, denominator);
  }
  Size ceil() const {
    return real ? integer_of(std::ceil(*real)) : ceil_div(numerator, denominator);
  }
  Size trunc() const { return real ? integer_of(*real) : trunc_div(numerator, denominator); }
  /// NaN unless it is a number.
  double as_real() const {
    if (real || !numerator.number() || !denominator.number()) return real.value_or(std::nan(""));
    return static_cast<double>(numerator.constant()) / static_cast<double>(denominator.constant());
  }

  Fraction negated() const { return real ? of_real(-*real) : Fraction{-numerator, denominator}; }
  Fraction plus(const Fraction& other) const {
    if (real || other.real) return of_real(as_real() + other.as_real());
    return {numerator * other.denominator + other.numerator * denominator,
            denominator * other.denominator};
  }
  Fraction times(const Fraction& other) const {
    if (real || other.real) return of_real(as_real() * other.as_real());
    return {numerator * other.numerator, denominator * other.denominator};
  }
  Fraction over(const Fraction& divisor) const {
    if (real || divisor.real) return of_real(as_real() / divisor.as_real());
    return {numerator * divisor.denominator, denominator * divisor.numerator};
  }
  Fraction to_the(const Fraction& exponent) const {
    if (real || exponent.real) return of_real(std::pow(as_real(), exponent.as_real()));
    const auto count = static_cast<std::size_t>(exponent.whole().number().value_or(-1));
    return {count < 64 ? product(Sizes(count, whole())) : Size()};
  }

  Size numerator;
  Size denominator = 1;
  std::optional<double> real;
};

// A printout rounds a float to 15 digits, so one that needs about that many is not exact.
Fraction real_literal(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '.');
  const std::size_t length = digits.find_last_not_of('0') + 1 - digits.find_first_not_of('0');
  const std::optional<double> number = parse_real(text);
  const bool is_exact = number && std::isfinite(*number) && length != 14 && length != 15;
  return Fraction::of_real(is_exact ? *number : std::nan(""));
}

std::optional<Fraction> apply_to_one(std::string_view function, const Fraction& x) {
  if (function.empty() || function == "identity") return x;
  if (function == "tofloat") return x.numerator.number() ? Fraction::of_real(x.as_real()) : x;
  if (function == "floor" || function == "floortoint") return Fraction{x.floor()};
  if (function == "ceil" || function == "ceiling" || function == "ceiltoint")
    return Fraction{x.ceil()};
  if (function == "trunctoint") return Fraction{x.trunc()};
  if (function == "roundtoint") return Fraction{integer_of(std::nearbyint(x.as_real()))};
  if (function == "abs") return Fraction{max(x.whole(), -x.whole())};
  if (function == "opaqueunaryfn_sqrt") return Fraction::of_real(std::sqrt(x.as_real()));
  return std::nullopt;
}

std::optional<Fraction> apply_to_two(std::string_view function, const Fraction& a,
                                     const Fraction& b) {
  if (function == "floordiv" || function == "cleandiv") return Fraction{a.over(b).floor()};
  if (function == "ceildiv") return Fraction{a.over(b).ceil()};
  if (function == "inttruediv" && !(a.whole().number() && b.whole().number())) return a.over(b);
  if (function == "inttruediv" || function == "floattruediv")
    return Fraction::of_real(a.as_real() / b.as_real());
  if (function == "mod" || function == "pythonmod")
    return Fraction{floor_mod(a.whole(), b.whole())};
  if (function == "powbynatural" || function == "floatpow") return a.to_the(b);
  return std::nullopt;
}

class SizeParser {
 public:
  SizeParser(std::string_view text, const std::function<Size(std::string_view)>& symbol)
      : rest_(text), symbol_(symbol) {}

  // A size is a whole number, so a fraction that is left over divides evenly.
  Size parse() {
    const Fraction result = sum();
    return is_valid_ && trimmed(rest_).empty() && !result.real ? result.floor() : Size();
  }

 private:
  bool accept(std::string_view token) {
    rest_ = trimmed(rest_);
    if (!is_valid_ || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  Fraction invalid() {
    is_valid_ = false;
    return {};
  }

  Fraction sum() {
    Fraction total = multiplication();
    while (true) {
      const bool adds = accept("+");
      if (!adds && !accept("-")) return total;
      const Fraction next = multiplication();
      total = total.plus(adds ? next : next.negated());
    }
  }

  Fraction multiplication() {
    Fraction total = power();
    while (true) {
      if (accept("*")) {
        total = total.times(power());
      } else if (accept("//")) {
        total = {total.over(power()).floor()};
      } else if (accept("/")) {
        total = total.over(power());
      } else if (accept("%")) {
        total = {floor_mod(total.whole(), power().whole())};
      } else {
        return total;
      }
    }
  }

  Fraction power() {
    bool is_negative = false;
    while (accept("-")) is_negative = !is_negative;
    Fraction base = primary();
    if (accept("**")) base = base.to_the(primary());
    return is_negative ? base.negated() : base;
  }

  Fraction primary() {
    if (accept("(")) return call("");
    const bool is_number = !rest_.empty() && is_digit(rest_[0]);
    const auto belongs = [&](char c) { return is_name_character(c) || (is_number && c == '.'); };
    const auto length = std::ranges::find_if_not(rest_, belongs) - rest_.begin();
    const std::string_view word = rest_.substr(0, static_cast<std::size_t>(length));
    rest_.remove_prefix(word.size());
    if (word.empty()) return invalid();
    if (word.find('.') != std::string_view::npos) return real_literal(word);
    if (is_number) return {parse_number<std::int64_t>(word)};
    return accept("(") ? call(lowercase(word)) : Fraction{symbol_(word)};
  }

  // After the opening bracket. A function without a name is a pair of brackets.
  Fraction call(const std::string& function) {
    if (++depth_ > kMaxNesting) return invalid();
    std::vector<Fraction> arguments{sum()};
    while (accept(",")) arguments.push_back(sum());
    --depth_;
    return accept(")") ? apply(function, arguments) : invalid();
  }

  Fraction apply(const std::string& function, const std::vector<Fraction>& arguments) {
    const Fraction& first = arguments[0];
    if (function == "min" || function == "max") {
      Size result = first.whole();
      for (const Fraction& next : arguments)
        result = function == "min" ? min(result, next.whole()) : max(result, next.whole());
      return {result};
    }
    std::optional<Fraction> result;
    if (arguments.size() == 1) result = apply_to_one(function, first);
    if (arguments.size() == 2) result = apply_to_two(function, first, arguments[1]);
    return result ? *result : invalid();
  }

  std::string_view rest_;
  const std::function<Size(std::string_view)>& symbol_;
  unsigned depth_ = 0;
  bool is_valid_ = true;
};

}  // namespace

std::vector<std::string> symbols_in(const Size& size) {
  std::set<std::string> names;
  add_symbols(names, size);
  return {names.begin(), names.end()};
}

std::string to_string(const Size& size) {
  if (!size.is_known()) return "?";
  if (!size.is_symbolic()) return concat(size.constant());
  std::vector<WrittenTerm> terms;
  for (const Term& term : terms_of(size)) terms.push_back(written(term));
  std::ranges::sort(terms);
  std::string text;
  for (const WrittenTerm& term : terms) {
    if (!text.empty()) text += term.is_negative ? " - " : " + ";
    if (text.empty() && term.is_negative) text += '-';
    if (term.magnitude != 1 || term.factors.empty())
      append(text, term.magnitude, term.factors.empty() ? "" : "*");
    text += term.factors;
  }
  return text;
}

std::string to_string(const Sizes& sizes) {
  std::string text = "[";
  append_joined(text, sizes, ",", [&](const Size& size) { text += to_string(size); });
  return text + ']';
}

Size parse_size(std::string_view text, const std::function<Size(std::string_view)>& symbol) {
  return SizeParser(text, symbol).parse();
}

}  // namespace irlens
