#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/builder.h"

// HLO text taken apart. Names have no `%`.
namespace irlens::hlo {

constexpr std::string_view kQuote = "\"";

using Settings = std::vector<std::pair<std::string_view, std::string_view>>;

/// Takes `a=1, b={2, 3}`, with that separator.
Settings parse_settings(std::string_view text, std::string_view separator);
/// Empty if there is none.
std::string_view setting(const Settings& settings, std::string_view key);
/// Takes `f32[2] %a, b`, or the same in braces.
std::vector<std::string_view> names_in(std::string_view list);

struct Instruction {
  std::string_view name;
  std::string_view shape;
  std::string_view opcode;
  std::string_view arguments;  ///< Operands, a parameter's number or a constant's elements.
  Settings settings;
  bool is_root = false;
};

struct Computation {
  std::string_view name;
  bool is_entry = false;
  bool is_closed = false;
  std::vector<Instruction> instructions;
};

struct Module {
  std::string_view name;
  Settings settings;
  std::vector<Computation> computations;
  /// The rows of `FileNames`, `StackFrames` and the like, by table and number.
  std::map<std::pair<std::string_view, std::int64_t>, std::string_view> rows;
};

struct Dump {
  /// Tells the builder of what it cannot read. The text must outlive the result.
  Dump(std::string_view text, Builder& builder);

  std::vector<Module> modules;
  std::deque<std::string> joined_lines;
};

/// Where `HloModule name` or `ENTRY name … {` starts in the line, or else an empty view.
std::string_view find_opening(std::string_view line);

/// Whether a line `name {` is followed by an instruction.
bool has_bare_computation(std::string_view text);

}  // namespace irlens::hlo
