#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/toml_document.h"
#include "irlens/check.h"

// What a model must be like. docs/check.md describes the file.
namespace irlens::checks {

constexpr std::string_view kVersionKey = "irlens_expect";
constexpr std::int64_t kVersion = 1;

struct Range {
  std::uint64_t least = 0;
  std::uint64_t most = UINT64_MAX;

  static Range exactly(std::uint64_t count) { return {count, count}; }
  bool contains(std::uint64_t count) const { return least <= count && count <= most; }
  /// `2`, `1..3`, `1..` or `..3`.
  std::string text() const;
};

struct Count {
  std::string name;
  Range range;
};
using Counts = std::vector<Count>;

struct Signature {
  std::optional<std::string> graph;
  std::vector<std::string> items;
};

struct Expectations {
  Expectations() = default;
  /// Throws Error for a key or a value that means nothing.
  explicit Expectations(const Document& document);

  bool is_empty() const { return is_only_structure() && structure != true; }
  bool is_only_structure() const;

  std::optional<Range> delegates;
  std::optional<Counts> backends;
  std::optional<Counts> fallback;  ///< Set, and perhaps empty, by any key about delegation.
  std::optional<Counts> delegated;
  std::optional<Counts> payload;
  bool ignore_quantize = false;

  std::vector<std::string> forbidden;
  std::vector<std::string> required;
  std::optional<std::vector<ElementType>> element_types;
  std::vector<Signature> inputs;
  std::vector<Signature> outputs;
  bool static_shapes = false;
  std::optional<bool> structure;  ///< If it is not said, faults fail and dead nodes do not.

  std::optional<std::uint64_t> file_size;
  std::optional<std::uint64_t> weights;
  std::optional<std::uint64_t> planned_memory;
  std::optional<std::uint64_t> peak_memory;
  std::optional<std::uint64_t> macs;
  std::optional<std::uint64_t> recompilations;
  std::optional<std::uint64_t> graph_breaks;
};

/// Reads the file or the text, and names the file in any Error that comes out of `use`.
void with_document(const CheckOptions& options, const std::function<void(Document&)>& use);

}  // namespace irlens::checks
