#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The grammar of HLO below modules, for text without comments. Names have no `%`.
namespace irlens::hlo {

constexpr std::string_view kQuote = "\"";

using RawAttributes = std::vector<std::pair<std::string_view, std::string_view>>;

/// Removes `, a=1, b={2, 3}`, as far as it is well formed.
RawAttributes take_attributes(std::string_view& text);
/// Takes `a=1 b="c"`, as inside `metadata`.
RawAttributes parse_fields(std::string_view text);
/// Empty if there is none.
std::string_view attribute_text(const RawAttributes& raw_attributes, std::string_view key);
/// Whether the value of this attribute names computations, as that of `to_apply` does.
bool names_computations(std::string_view key);

/// Removes a name, and the spaces after it.
std::string_view take_name(std::string_view& text);
/// Takes `%a`, or `{%a, b}`.
std::vector<std::string_view> names_in(std::string_view list);
/// The name in `f32[2] %a`. Empty for an instruction in an operand's place, and for anything else.
std::string_view operand_name(std::string_view operand);

struct Instruction {
  std::string_view name;
  std::string_view shape;  ///< Empty where it is left for XLA to infer.
  std::string_view opcode;
  std::string_view arguments;  ///< As written: operands, a parameter's number or elements.
  std::vector<std::string_view> operands;
  RawAttributes raw_attributes;
  bool is_root = false;
};

/// Removes `f32[2] add(a, b)` and puts it into the instruction.
bool take_operation(std::string_view& text, Instruction& instruction);
/// Removes `ROOT c = f32[2] add(a, b)`. Leaves the text alone if it starts with anything else.
std::optional<Instruction> take_instruction(std::string_view& text);

/// Whether the line starts with `name = `.
bool starts_assignment(std::string_view line);
/// Whether it goes on to an opcode and its bracket, which no attribute does.
bool starts_instruction(std::string_view line);

}  // namespace irlens::hlo
