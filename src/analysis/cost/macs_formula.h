#pragma once

#include <string>
#include <vector>

#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

/// The MACs of a model with symbolic sizes, as an expression over those.
struct MacsFormula {
  MacsFormula() = default;
  MacsFormula(const Model& model, const Selection& selection);

  /// In Python's syntax. Empty if the MACs have no symbolic part that irlens can express.
  std::string text;
  /// False if some nodes' work is not in it.
  bool is_whole = true;
  /// Its symbols, in alphabetical order.
  std::vector<std::string> symbols;
};

}  // namespace irlens
