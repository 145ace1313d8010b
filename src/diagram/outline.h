#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "irlens/model.h"
#include "layout/layout.h"
#include "model/series.h"

namespace irlens::diagram {

using layout::Index;
using layout::kNone;

constexpr Index kSmallestFrame = 3;

/// A range of an Outline's nodes that can be drawn as one box.
struct Part {
  enum class Kind : std::uint8_t {
    node,
    module,
    repeat,  ///< Its children are alike and numbered in a row. Open, it shows the first one.
    run,     ///< Many nodes in a row that belong to no inner module.
  };

  Kind kind = Kind::node;
  bool is_open = false;
  ScopeId scope = ScopeId::root;
  Index begin = 0;
  Index end = 0;
  Index inner_edges = 0;  ///< Between its children.
  std::vector<Index> children;

  Index size() const { return end - begin; }
  /// An open module of one or two nodes, such as a MatMul and its bias, gets no frame.
  bool has_box() const {
    return !is_open || kind == Kind::repeat || (kind == Kind::module && size() >= kSmallestFrame);
  }
};

/// One graph's nodes as a tree of modules. Each part is a range of one topological order, so
/// folding any of them makes no cycle; a module that would is split in several.
struct Outline {
  std::vector<NodeId> nodes;
  std::vector<Part> parts;
  Index root = 0;

  std::span<const NodeId> nodes_of(const Part& part) const {
    return std::span(nodes).subspan(part.begin, part.size());
  }
};

/// `nodes` are in dependency order. `scratch` has an entry, kNone, for each node of the model, and
/// is left so. `series` is null, or keeps apart the repeated blocks whose numbers differ.
Outline outline_by_module(const Model& model, std::vector<NodeId> nodes,
                          const std::vector<ScopeId>& scopes, std::vector<Index>& scratch,
                          const Series* series);

/// Opens `depth` levels of modules.
void open_to_depth(Outline& outline, unsigned depth);

/// Opens the parts with the most work, for as long as the picture stays small enough to read.
void open_while_readable(Outline& outline, std::size_t most_boxes,
                         const std::function<bool(NodeId)>& is_main_work);

/// The boxes of nodes and of folded parts, as the outline is opened now.
std::size_t count_boxes(const Outline& outline);

}  // namespace irlens::diagram
