#pragma once

#include <string>
#include <string_view>

#include "analysis/delegation.h"

namespace irlens::checks {

bool is_glob(std::string_view pattern);

/// An operator in any of its spellings, or a glob over them.
class OperatorPattern {
 public:
  explicit OperatorPattern(std::string_view text);

  bool is_exact() const { return glob_.empty(); }
  bool matches(const OperatorUse& use) const;
  /// Whether it is that name without its namespace or its overload.
  bool abbreviates(const OperatorUse& use) const;

 private:
  std::string glob_;
  std::string key_;
};

}  // namespace irlens::checks
