#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "match/evidence.h"
#include "match/features.h"
#include "match/lowering/lowering.h"

// Finds which nodes of two models correspond. The result is a best guess, and does not say whether
// matched nodes are equal. Side 0 is the first model and side 1 the second. A node is "free" while
// it is in no group.
namespace irlens::matching {

constexpr std::uint32_t kUnmatched = UINT32_MAX;

/// Corresponding nodes, by side: one and one, or several and the one that they were fused into or
/// split from.
struct Group {
  std::array<std::vector<NodeId>, 2> nodes;
  Evidence found_by = Evidence::structure;
  bool is_guess = false;
  bool is_lowered = false;  ///< It was found by the matcher of lowerings.

  bool is_one_to_one() const { return nodes[0].size() == 1 && nodes[1].size() == 1; }
};

using GraphPair = std::array<GraphId, 2>;

/// By side and node; see content_hashes.h.
using ContentHashes = std::array<std::vector<Hash>, 2>;

/// Two matched nodes that call graphs which were not paired with each other.
struct UnpairedCall {
  std::array<NodeId, 2> nodes;
  std::string_view role;  ///< Such as `then_branch`.
  GraphPair graphs;
};

/// When to use the matcher of lowerings.
enum class Lowerings : std::uint8_t {
  never,
  if_compiled,  ///< If the differences look like a compiler's work.
  if_different,
};

/// Which graphs, inputs and nodes of two models correspond. Both models must outlive it.
struct Matching {
  /// Computes the features of all nodes, and matches nothing yet.
  Matching(const Model& a, const Model& b);

  const Model& model(int side) const { return sides[side].model; }
  /// An index into `groups`, or kUnmatched.
  std::uint32_t group_of(int side, NodeId id) const { return groups_of[side][row(id)]; }
  bool is_free(int side, NodeId id) const {
    return id != NodeId::none && group_of(side, id) == kUnmatched;
  }
  /// The node on the other side, or `none` unless the group is one to one.
  NodeId partner_of(int side, NodeId id) const;
  /// Identifies the group or the paired input that a value comes from, by a number that is the same
  /// on both sides. It is kUnmatched for any other value.
  std::uint64_t source_of(int side, ValueId id) const;

  /// The value itself, or what it is on the other side of an opened payload's border.
  ValueId resolved(int side, ValueId id) const;
  /// A graph's nodes, with those of each opened payload in place of its delegate call.
  std::vector<NodeId> nodes_in(int side, GraphId graph) const;

  std::array<Side, 2> sides;
  std::vector<Group> groups;
  std::array<std::vector<ValueId>, 2> inputs;  ///< By side and value: the other side's input.
  std::vector<GraphPair> graphs;               ///< One of the two may be `none`.
  std::vector<UnpairedCall> unpaired_calls;
  ContentHashes contents;  ///< As given to `match_models`.

  Lowering lowering;
  std::set<GraphId> lowered_graphs;  ///< Of the first model.
  /// By side: the delegate calls that are in no group, since the nodes of their payloads are.
  std::array<std::set<NodeId>, 2> opened;

  // The rest is for the files of this folder.

  /// It refers to this object, so it lasts only until `match_models` returns.
  FlatModel& flat_model(int side);
  std::uint32_t add_group(Evidence found_by);
  void join(std::uint32_t group, int side, NodeId id);
  void forget_groups_from(std::uint32_t first);
  /// False if the two nodes are in different regions; see regions.h.
  bool regions_allow(NodeId a, NodeId b) const;

  std::array<std::vector<std::uint32_t>, 2> groups_of;   ///< By side and node.
  std::array<std::vector<std::uint32_t>, 2> regions_of;  ///< By side and node, or empty.
  Lowerings lowerings = Lowerings::never;
  std::array<std::map<ValueId, ValueId>, 2> aliases;
  std::array<std::unique_ptr<FlatModel>, 2> flat_models;
};

/// Pairs all graphs, outermost first, and matches their nodes. Nodes with the same unique hash in
/// `contents` are paired before any others.
Matching match_models(const Model& a, const Model& b, Lowerings lowerings,
                      ContentHashes contents = {});

/// Forgets the partners of two graphs that read nothing from outside, and matches them with each
/// other. `graphs` then has only these and those inside them; calls of functions are
/// `unpaired_calls`.
void rematch_graphs(Matching& matching, GraphPair pair);

/// For each port in `a`, the index of its partner in `b`, or kUnmatched. Ports are paired by name
/// where callers pass them by name, and otherwise by position, passing over those that only one
/// has.
std::vector<std::uint32_t> pair_ports(const Matching& matching, const std::vector<Port>& a,
                                      const std::vector<Port>& b);

}  // namespace irlens::matching
