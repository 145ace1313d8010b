#pragma once

#include <string>
#include <vector>

#include "analysis/cost/gap.h"
#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

/// The MACs of a model with symbolic sizes, as an expression over those.
struct MacsFormula {
  /// `gaps` is what the count in numbers lacks.
  MacsFormula(const Model& model, const Selection& selection, const std::vector<Gap>& gaps);

  /// In Python's syntax. Empty if the MACs have no symbolic part that irlens can express.
  std::string text;
  /// False if some nodes' work is not in it.
  bool is_whole = true;
  /// Its symbols, in alphabetical order.
  std::vector<std::string> symbols;
};

}  // namespace irlens
