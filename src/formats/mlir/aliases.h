#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/mlir/syntax.h"

namespace irlens::mlir {

/// Printers number aliases anew each time, so what is kept of a text has their values instead.
class Aliases {
 public:
  explicit Aliases(const Document& document) : document_(document) {}

  /// The text itself, unless it is an alias.
  std::string_view resolved(std::string_view text) const;
  /// Also with single spaces and without comments. A value's name becomes `%`.
  std::string expanded(std::string_view text, unsigned depth = 0);

 private:
  const std::string& expansion_of(std::string_view name, std::string_view value, unsigned depth);

  const Document& document_;
  std::unordered_map<std::string_view, std::string> expansions_;
};

}  // namespace irlens::mlir
