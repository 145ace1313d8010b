#include "formats/torch_export/symbolic.h"

#include <algorithm>
#include <vector>

#include "base/strings.h"
#include "formats/support/scanner.h"
#include "model/nesting.h"

namespace irlens::torch_export {
namespace {

enum class Binding { comparison, sum, product, power, atom };

struct Expression {
  std::string text;
  Binding binding = Binding::atom;

  std::string within(Binding least) const {
    return binding < least ? concat('(', text, ')') : text;
  }
};

struct Infix {
  std::string_view function;
  std::string_view sign;
  Binding binding;
  Binding operands;  // The loosest that needs no brackets.
};

constexpr Infix kInfixes[] = {
    {"Add", " + ", Binding::sum, Binding::sum},
    {"Mul", "*", Binding::product, Binding::product},
    // These bind as a product does, but `2*(a//3)` is not `2*a//3`.
    {"FloorDiv", "//", Binding::sum, Binding::power},
    {"CleanDiv", "//", Binding::sum, Binding::power},
    {"Mod", "%", Binding::sum, Binding::power},
    {"PythonMod", "%", Binding::sum, Binding::power},
    {"Rational", "/", Binding::sum, Binding::sum},
    {"Pow", "**", Binding::power, Binding::atom},
    {"PowByNatural", "**", Binding::power, Binding::atom},
    {"Equality", " == ", Binding::comparison, Binding::sum},
    {"Unequality", " != ", Binding::comparison, Binding::sum},
    {"GreaterThan", " >= ", Binding::comparison, Binding::sum},
    {"StrictGreaterThan", " > ", Binding::comparison, Binding::sum},
    {"LessThan", " <= ", Binding::comparison, Binding::sum},
    {"StrictLessThan", " < ", Binding::comparison, Binding::sum},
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
  return {text, infix.binding};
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
    return {std::string(arguments), arguments.starts_with('-') ? Binding::product : Binding::atom};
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
  const bool is_spelled_out =
      text.find("Symbol('") != std::string_view::npos || text.starts_with("Integer(");
  return is_spelled_out ? parse(text, 0).text : std::string(text);
}

}  // namespace irlens::torch_export
