#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "match/features.h"

// Sides are numbered 0 for the first model and 1 for the second.
namespace irlens::matching {

constexpr std::uint32_t kUnmatched = UINT32_MAX;

/// Nodes of both models that do the same.
struct Group {
  std::array<std::vector<NodeId>, 2> nodes;
  std::string_view found_by;
};

using GraphPair = std::array<GraphId, 2>;

/// By side and node; see content_hashes.h.
using ContentHashes = std::array<std::vector<Hash>, 2>;

/// Two matched nodes that call graphs which are not each other's partners.
struct OtherCall {
  std::array<NodeId, 2> nodes;
  std::string_view role;
  GraphPair graphs;
};

/// What is known so far about which nodes and ports belong together.
struct Matching {
  Matching(const Model& a, const Model& b);

  const Model& model(int side) const { return sides[side].model; }
  std::uint32_t group_of(int side, NodeId id) const { return groups_of[side][row(id)]; }
  bool is_free(int side, NodeId id) const {
    return id != NodeId::none && group_of(side, id) == kUnmatched;
  }
  /// `none` unless the two are a group by themselves.
  NodeId partner_of(int side, NodeId id) const;
  /// False if the names of values put them in different regions.
  bool may_meet(NodeId a, NodeId b) const;
  std::uint32_t add_group(std::string_view found_by);
  void join(std::uint32_t group, int side, NodeId id);
  void forget_groups_from(std::uint32_t first);

  /// The same number on both sides for values from one group or one input, or kUnmatched.
  std::uint64_t source_of(int side, ValueId id) const;

  std::array<Side, 2> sides;
  std::vector<Group> groups;
  std::array<std::vector<std::uint32_t>, 2> groups_of;   ///< By node.
  std::array<std::vector<std::uint32_t>, 2> regions_of;  ///< By node, or empty; see regions.h.
  std::array<std::vector<ValueId>, 2> inputs;            ///< By value: the other side's input.
  std::vector<GraphPair> graphs;                         ///< One of the two may be `none`.
  std::vector<OtherCall> other_calls;
  ContentHashes contents;  ///< Empty, or what to pair nodes by before all else.
};

/// For each port of the first list, its place in the second, or kUnmatched: by name where names
/// mean something, and else in order.
std::vector<std::uint32_t> pair_ports(const Matching& matching, const std::vector<Port>& a,
                                      const std::vector<Port>& b);

/// Matches the nodes of two graphs, and not yet those inside them.
void match_graphs(Matching& matching, GraphId a, GraphId b, bool have_same_ports = true);

/// Pairs all graphs, from the outside in, and matches their nodes.
Matching match_models(const Model& a, const Model& b, ContentHashes contents = {});

/// Forgets the partners of two graphs that read nothing from outside, and matches them with each
/// other. `graphs` then has only these and those inside them; calls of functions are `other_calls`.
void match_afresh(Matching& matching, GraphPair pair);

}  // namespace irlens::matching
