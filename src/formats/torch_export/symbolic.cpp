#include "formats/torch_export/symbolic.h"

#include <algorithm>
#include <vector>

#include "base/strings.h"
#include "formats/support/scanner.h"
#include "model/nesting.h"

namespace irlens::torch_export {
namespace {

enum class Precedence { comparison, sum, product, power, atom };

struct Expression {
  std::string text;
  Precedence precedence = Precedence::atom;

  std::string within(Precedence least) const {
    return precedence < least ? concat('(', text, ')') : text;
  }
};

struct Infix {
  std::string_view function;
  std::string_view sign;
  Precedence precedence;
  Precedence operands;  // The lowest precedence that an operand may have without brackets.
};

constexpr Infix kInfixes[] = {
    {"Add", " + ", Precedence::sum, Precedence::sum},
    {"Mul", "*", Precedence::product, Precedence::product},
    // These bind as a product does, but `2*(a//3)` is not `2*a//3`.
    {"FloorDiv", "//", Precedence::sum, Precedence::power},
    {"CleanDiv", "//", Precedence::sum, Precedence::power},
    {"Mod", "%", Precedence::sum, Precedence::power},
    {"PythonMod", "%", Precedence::sum, Precedence::power},
    {"Rational", "/", Precedence::sum, Precedence::sum},
    {"Pow", "**", Precedence::power, Precedence::atom},
    {"PowByNatural", "**", Precedence::power, Precedence::atom},
    {"Equality", " == ", Precedence::comparison, Precedence::sum},
    {"Unequality", " != ", Precedence::comparison, Precedence::sum},
    {"GreaterThan", " >= ", Precedence::comparison, Precedence::sum},
    {"StrictGreaterThan", " > ", Precedence::comparison, Precedence::sum},
    {"LessThan", " <= ", Precedence::comparison, Precedence::sum},
    {"StrictLessThan", " < ", Precedence::comparison, Precedence::sum},
};

Expression joined(const Infix& infix, const std::vector<Expression>& operands) {
  std::string text;
  for (const Expression& operand : operands) {
    const std::string part = operand.within(infix.operands);
    if (text.empty()) {
      text = part;
    } else if (infix.function == "Add" && part.starts_with('-')) {
      append(text, " - ", part.substr(1));
    } else if (infix.function == "Mul" && text == "-1") {
      text = '-' + part;
    } else {
      append(text, infix.sign, part);
    }
  }
  return {text, infix.precedence};
}

Expression parse(std::string_view text, unsigned depth) {
  const std::size_t open = text.find('(');
  const std::string_view function = text.substr(0, open);
  const bool is_call = open != std::string_view::npos && open > 0 && text.ends_with(')') &&
                       find_outside_brackets(text, " ") == std::string_view::npos &&
                       function.find_first_of("+-*/") == std::string_view::npos;
  if (!is_call || depth == kMaxNesting) return {std::string(text)};

  std::string_view arguments = text.substr(open + 1, text.size() - open - 2);
  if (function == "Integer") {
    return {std::string(arguments),
            arguments.starts_with('-') ? Precedence::product : Precedence::atom};
  }
  if ((function == "Symbol" || function == "Float") && consume(arguments, "'")) {
    return {std::string(take_until(arguments, "'"))};
  }
  std::vector<Expression> operands;
  while (!arguments.empty()) operands.push_back(parse(take_item(arguments, ", "), depth + 1));
  const auto* infix = std::ranges::find(kInfixes, function, &Infix::function);
  if (infix != std::end(kInfixes)) return joined(*infix, operands);
  std::string call = concat(function, '(');
  append_joined(call, operands, ", ", [&](const Expression& operand) { call += operand.text; });
  return {call + ')'};
}

}  // namespace

std::string readable_expression(std::string_view text) {
  const bool is_srepr =
      text.find("Symbol('") != std::string_view::npos || text.starts_with("Integer(");
  return is_srepr ? parse(text, 0).text : std::string(text);
}

}  // namespace irlens::torch_export
