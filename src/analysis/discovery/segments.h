#pragma once

#include <cstdint>
#include <vector>

#include "analysis/discovery/spine.h"

namespace irlens::discovery {

/// A range of a spine that belongs together.
struct Segment {
  enum class Kind : std::uint8_t {
    step,
    region,  ///< It has a single entry and a single exit.
    block,   ///< A product with what follows it, or operators that normalize.
    period,  ///< It is repeated, and is more than one block.
    stage,   ///< Blocks whose results have one size.
    part,    ///< A piece of a sequence that is too long to show.
  };

  Kind kind = Kind::step;
  Range range;
  bool is_repeated = false;
  bool has_own_sizes = false;  ///< Its repetitions have its operators, but other sizes.
  Index exit = kNone;          ///< Of a region: where its branches meet.
  std::vector<Segment> children;
};

/// Divides the whole spine.
std::vector<Segment> segments_of(const Model& model, const MainFlow& flow, const Spine& spine);

/// The most children that a group is left with, where repeated ones count once.
constexpr std::size_t kMostChildren = 32;
/// How many parts too many children are divided into.
constexpr std::size_t kParts = 12;

}  // namespace irlens::discovery
