#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/select/operator_uses.h"

// The one meaning of a pattern, for `--op`, `--forbid` and expectation files. docs/check.md
// describes it.
namespace irlens {

bool is_glob(std::string_view pattern);

/// A name in lower case, taken apart: `aten`, `add` and `tensor`, or `com.microsoft` and `gelu`.
struct NameParts {
  explicit NameParts(std::string_view name);

  std::string space;
  std::string base;
  std::string overload;
};

/// An operator with all the ways to write it, worked out once.
struct OperatorName {
  explicit OperatorName(const OperatorUse& of);

  const OperatorUse* use;
  NameParts parts;
  std::string key;
  std::vector<std::string> short_keys;  ///< Of `add` and `aten_add`.
  std::vector<std::string> texts;       ///< In lower case, whole and shortened.
};

std::vector<OperatorName> names_of(const OperatorUses& uses);

/// An operator in any of its spellings, whole or shortened, or a glob over them.
class OperatorPattern {
 public:
  /// From worst to best.
  enum class Fit : std::uint8_t { none, glob, shortened, whole };

  explicit OperatorPattern(std::string_view text);

  const std::string& text() const { return text_; }
  bool is_glob() const { return is_glob_; }
  const NameParts& parts() const { return parts_; }

  Fit fit(const OperatorName& name) const;
  bool matches(const OperatorName& name) const { return fit(name) != Fit::none; }
  /// In order. An occurrence that has no node of its own repeats its delegate call.
  std::vector<NodeId> nodes_among(const Model& model, std::span<const OperatorName> names) const;

 private:
  std::string text_;
  bool is_glob_;
  std::string plain_;  // In lower case, without `torch.ops.` and the like.
  std::string in_default_domain_;
  std::string key_;
  NameParts parts_;
};

/// The items of a list with commas, unless the whole text is one of the names. Throws Error for an
/// empty item.
std::vector<OperatorPattern> patterns_in(std::string_view text,
                                         std::span<const OperatorName> names);

/// Whether a text stands for an operator that is given by its name alone. It caches.
class OperatorFilter {
 public:
  explicit OperatorFilter(std::string_view text) : text_(text) {}
  /// The name must outlive this object.
  bool operator()(std::string_view name);

 private:
  std::string_view text_;
  std::unordered_map<std::string_view, bool> known_;
};

/// How many occurrences in the model the text stands for.
std::size_t count_operators(const Model& model, std::string_view text);

}  // namespace irlens
