#pragma once

#include <cstddef>
#include <deque>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

// The nesting of MLIR's text. Only the generic form has a grammar, so this finds just where each
// operation ends and which of its braces are regions. All of it points into the text.
namespace irlens::mlir {

struct Operation;

struct Block {
  std::string_view label;      ///< `^bb1`. An entry block may have none.
  std::string_view arguments;  ///< What is in the parentheses after it.
  std::span<const Operation> operations;
};

struct Region {
  std::string_view before;  ///< The operation's text since its name or its previous region.
  std::span<const Block> blocks;
};

struct Operation {
  std::string_view name;     ///< With its dialect.
  std::string_view results;  ///< `%0:2, %1`
  std::string_view tail;     ///< Its text after its last region, or else after its name.
  std::span<const Region> regions;
  bool is_generic = false;
};

/// One file, or one part of a test file.
struct Document {
  struct Fault {
    const char* place;
    std::string_view what;
  };

  std::vector<Operation> operations;
  std::unordered_map<std::string_view, std::string_view> aliases;    ///< By `#name` or `!name`.
  std::unordered_map<std::string_view, std::string_view> resources;  ///< In quotes, by key.
  std::vector<Fault> faults;
  std::size_t operation_count = 0;
  std::pmr::monotonic_buffer_resource arena;
};

/// Skips the lines around the operations that are no MLIR, as in a log. Throws Error if regions
/// nest too deeply.
void parse(Document& document, std::string_view text);

/// The name of the operation that the text starts with, or nothing.
std::string_view operation_starting(std::string_view text);

}  // namespace irlens::mlir
