#pragma once

#include <algorithm>
#include <cstddef>

// The points that rank candidate pairs within one tier (propagation.h). From strongest to weakest:
// a weight's name, the operator, the source location, each matched neighbour, attributes, each
// neighbourhood hash and the types, and last the node's name, which only breaks ties.
namespace irlens::matching::scores {

/// For a feature that a node may lack. It gives no points unless both nodes have it.
struct OptionalFeature {
  int if_equal;
  int if_different;
};

/// For something that is counted, up to a limit.
struct CountedFeature {
  int each;
  int max_count;

  constexpr int times(int count) const { return each * std::min(count, max_count); }
};

// What the two nodes are.

constexpr OptionalFeature kWeightName{12, -4};
constexpr int kSameOperator = 8;
constexpr int kSameFamily = 6;
constexpr int kSameKind = 2;
constexpr OptionalFeature kSourceLocation{6, -6};
constexpr OptionalFeature kRawWeightName{6, -1};
constexpr int kSameSettings = 3;
constexpr OptionalFeature kResultTypes{2, -1};
constexpr int kSameOperandCount = 1;
constexpr int kSameName = 1;

// What is around them.

constexpr CountedFeature kSharedNeighbour{4, 4};
constexpr CountedFeature kUnsharedNeighbour{-1, 8};
constexpr CountedFeature kConflict{-4, 3};
/// In a model of identical layers, different ancestors mean different layers.
constexpr OptionalFeature kMatchedAncestor{3, -8};
/// For each of the four upstream and four downstream hashes.
constexpr int kSameNeighbourhood = 2;

// Bonuses for how a candidate was found, which the nodes themselves do not show.

constexpr int kDeclaresSameInput = 100;
constexpr int kSameOrigin = 30;
constexpr int kSameValueName = 20;
constexpr int kUniqueRawWeightName = 12;
constexpr int kGivesSameOutput = 7;
/// Both produce the operand at one position of a matched pair.
constexpr int kSameOperandPosition = 3;
/// The same where the pair's operands differ in number, so that they are aligned from either end.
constexpr int kSamePositionFromEnd = 2;
constexpr int kSamePositionFromStart = 1;
constexpr int kAnyOperandPosition = -1;

/// For a candidate that was reached by skipping this many free nodes on each side. Skipping one
/// node costs 1, and each further one 3. Those skipped on the side with fewer cost 2 each.
constexpr int for_skipping(std::size_t on_a, std::size_t on_b) {
  return 2 - static_cast<int>(3 * std::max(on_a, on_b) + 2 * std::min(on_a, on_b));
}

/// A candidate with more conflicts than shared neighbours is dropped unless it has this score.
constexpr int kOutweighsConflicts = 16;

}  // namespace irlens::matching::scores
