#pragma once

#include <random>
#include <vector>

#include "layout/layout.h"

namespace irlens::layout {

struct Recipe {
  Index boxes = 40;
  Index frames = 0;
  bool cycles = false;
};

/// Without cycles, frames hold stretches of the boxes' order and links go forward in it.
inline Problem random_problem(unsigned seed, Recipe recipe) {
  std::mt19937 random(seed);
  const auto below = [&](std::size_t limit) { return static_cast<Index>(random() % limit); };
  const auto pixels = [&](Index limit) { return static_cast<int>(below(limit)); };
  Problem problem;
  std::vector<Index> leaves;
  Index frame = kNone;
  for (Index i = 0; i < recipe.boxes; ++i) {
    if (frame != kNone && below(6) == 0) frame = problem.boxes[frame].frame;
    if (below(recipe.boxes) < recipe.frames) {
      problem.boxes.push_back({20 + pixels(150), 22, frame, true});
      frame = static_cast<Index>(problem.boxes.size() - 1);
    }
    leaves.push_back(static_cast<Index>(problem.boxes.size()));
    problem.boxes.push_back({20 + pixels(100), 22 + pixels(60), frame});
  }
  for (Index i = 0; i + 1 < leaves.size(); ++i) {
    for (Index nets = below(8) == 0 ? below(5) : 1; nets > 0; --nets) {
      problem.nets.push_back({leaves[i], below(2) == 0 ? 0 : pixels(90)});
      for (Index links = 1 + below(below(6) == 0 ? 8 : 2); links > 0; --links) {
        const std::size_t reach = below(4) == 0 ? leaves.size() : 4;
        Index target = i + 1 + below(std::min(reach, leaves.size() - i - 1));
        if (recipe.cycles && below(8) == 0) target = below(i + 1);
        problem.links.push_back(
            {static_cast<Index>(problem.nets.size() - 1), leaves[target], pixels(12)});
      }
    }
  }
  return problem;
}

}  // namespace irlens::layout
