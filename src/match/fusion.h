#pragma once

#include "match/propagation.h"

// Extends one-to-one groups to fusions and splits. `number` is an index into Matching::groups.
namespace irlens::matching {

/// For a new pair of different operators: adds the nodes that follow one of them while the other
/// reads their weights. A Gemm reads the bias of the Add that follows a MatMul.
void absorb_weight_readers(Matching& matching, std::uint32_t number);

/// For a new pair in which only one node has a fused activation: adds the nodes that follow the
/// other, up to its activation.
void absorb_activation(Matching& matching, std::uint32_t number);

/// For all groups from `first_group` on: adds the free nodes next to one side, if the single node
/// on the other side can be a fusion of them.
void absorb_neighbours(Matching& matching, Propagation& propagation, std::uint32_t first_group);

}  // namespace irlens::matching
