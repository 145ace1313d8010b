// Sizes to text and back. The parser is by recursive descent.
#include <algorithm>
#include <set>

#include "base/ascii.h"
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

// SymPy writes `floor(n/2 + 1/2)`, so parts of an expression may be fractions.
struct Fraction {
  Size numerator;
  Size denominator = 1;

  Size whole() const { return denominator.is(1) ? numerator : Size(); }
  Size floor() const { return floor_div(numerator, denominator); }
  Fraction over(const Fraction& divisor) const {
    return {numerator * divisor.denominator, denominator * divisor.numerator};
  }
};

class SizeParser {
 public:
  SizeParser(std::string_view text, const std::function<Size(std::string_view)>& symbol)
      : rest_(text), symbol_(symbol) {}

  // A size is a whole number, so a fraction that is left over divides evenly.
  Size parse() {
    const Fraction result = sum();
    return is_valid_ && trimmed(rest_).empty() ? result.floor() : Size();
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
      Fraction next = multiplication();
      if (!adds) next.numerator = -next.numerator;
      total = {total.numerator * next.denominator + next.numerator * total.denominator,
               total.denominator * next.denominator};
    }
  }

  Fraction multiplication() {
    Fraction total = power();
    while (true) {
      if (accept("*")) {
        const Fraction next = power();
        total = {total.numerator * next.numerator, total.denominator * next.denominator};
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
    if (accept("**")) {
      const auto exponent = static_cast<std::size_t>(primary().whole().number().value_or(-1));
      base = {exponent <= Term::kMaxDegree ? product(Sizes(exponent, base.whole())) : Size()};
    }
    if (is_negative) base.numerator = -base.numerator;
    return base;
  }

  Fraction primary() {
    if (accept("(")) return call("");
    const auto length = std::ranges::find_if_not(rest_, is_name_character) - rest_.begin();
    const std::string_view word = rest_.substr(0, static_cast<std::size_t>(length));
    rest_.remove_prefix(word.size());
    if (word.empty()) return invalid();
    if (is_digit(word[0])) return {parse_number<std::int64_t>(word)};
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
    if (arguments.size() == 1) {
      if (function.empty() || function == "tofloat") return first;
      if (function == "floor" || function == "floortoint") return {first.floor()};
      if (function == "ceil" || function == "ceiling" || function == "ceiltoint")
        return {ceil_div(first.numerator, first.denominator)};
      if (function == "trunctoint") return {trunc_div(first.numerator, first.denominator)};
    } else if (arguments.size() == 2) {
      const Fraction& second = arguments[1];
      if (function == "floordiv" || function == "cleandiv") return {first.over(second).floor()};
      if (function == "ceildiv") return {ceil_div(first.whole(), second.whole())};
      if (function == "inttruediv") return first.over(second);
      if (function == "mod" || function == "pythonmod")
        return {floor_mod(first.whole(), second.whole())};
    }
    return invalid();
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
