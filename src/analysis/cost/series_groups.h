#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "irlens/model.h"
#include "model/series.h"

namespace irlens {

/// A series folded by operator and by module, over the graphs in view.
struct SeriesGroups {
  struct Operator {
    std::string name;
    std::uint64_t nodes = 0;
    Figure figure;
  };
  struct Module {
    Figure figure;
    std::uint64_t guessed_nodes = 0;  ///< Those for which the file names no module.
  };

  SeriesGroups(const Model& model, const Series& series);

  std::vector<Operator> operators;  ///< In the order of a ranking.
  std::vector<Module> modules;      ///< By ScopeId, inner modules included.
  Figure no_module;
  /// By source line, in the order of a ranking. Only for a profile.
  std::vector<Operator> lines;
};

}  // namespace irlens
