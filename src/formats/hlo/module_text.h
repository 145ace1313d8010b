#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/hlo/instruction.h"
#include "formats/support/log.h"

// The parsed form of HLO text. Instructions and computations that are written inside others are
// listed with the rest, under generated names that no text can have.
namespace irlens::hlo {

struct Computation {
  std::string_view name;
  bool is_entry = false;
  bool is_closed = false;
  std::vector<Instruction> instructions;
  RawAttributes raw_attributes;
};

struct Module {
  std::string_view name;
  LineScanner* writer = nullptr;
  RawAttributes raw_attributes;
  std::vector<Computation> computations;
  /// The rows of `FileNames`, `StackFrames` and the like, by table and number.
  std::map<std::pair<std::string_view, std::int64_t>, std::string_view> rows;
};

struct Dump {
  /// Reports the lines that it cannot read to the builder. The log must outlive the result.
  Dump(Log& log, Builder& builder);

  std::deque<Module> modules;
  std::deque<std::string> generated_texts;
};

/// Whether the line holds `HloModule name` or `ENTRY name … {`.
bool opens_module(std::string_view line);

/// Whether a line `name {` is followed by an instruction.
bool has_bare_computation(std::string_view text);

}  // namespace irlens::hlo
