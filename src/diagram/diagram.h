#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/buckets.h"
#include "dialects/operator.h"
#include "irlens/draw.h"
#include "layout/layout.h"
#include "model/series.h"

// What a picture shows, without geometry. All text is printable, and all but tooltips is short.
namespace irlens::diagram {

using layout::Index;
using layout::kNone;

enum class Shape : std::uint8_t {
  operation,
  input,
  output,
  module,   ///< Folded.
  omitted,  ///< Stands for what is outside the selection, the subgraph or the file.
  stub,     ///< One end of a line that is not drawn.
  module_frame,
  graph_frame,
};

/// A colour that replaces that of the operator's kind, in CUTLASS's epilogues, partitioned models
/// and diffs.
enum class Tint : std::uint8_t {
  none,
  load,
  compute,
  accumulator,
  store,
  layout,
  dag,
  disabled,
  fallback,
  idle,
  first_backend,
  second_backend,
  third_backend,
  added,
  removed,
  changed,
  regrouped,
  retyped
};

struct Row {
  std::string key;
  std::string value;
  bool is_operand = false;
};

struct Colours {
  std::string_view header;
  std::string_view border;
  std::string_view title;
  bool is_dashed = false;  ///< The border. It marks a number that is not wholly known.

  bool operator==(const Colours&) const = default;
};

struct Legend {
  struct Entry {
    std::string label;
    Colours colours;
  };

  std::string title;  ///< Empty where the labels need none.
  std::vector<Entry> entries;
  std::vector<std::string> notes;
};

struct Box {
  Shape shape = Shape::operation;
  OperatorKind kind = OperatorKind::other;
  Tint tint = Tint::none;
  bool is_repeated = false;
  bool is_focus = false;
  Index paint = kNone;  ///< In the diagram's palette, if a colouring replaces the default colours.
  Index frame = kNone;
  std::string title;
  std::string badge;  ///< Beside the title: a node's index or a module's class.
  std::string subtitle;
  std::vector<Row> rows;
  std::string tooltip;
  NodeId node = NodeId::none;
  ValueId value = ValueId::none;  ///< For an input, an output, a stub or an omitted value.

  bool is_frame() const { return shape >= Shape::module_frame; }
  bool stands_for_nodes() const { return shape == Shape::operation || shape == Shape::module; }
};

struct Net {
  Index source = 0;
  bool is_bundle = false;  ///< It stands for several values.
  std::string name;
  std::string label;
  ValueId value = ValueId::none;
};

struct Link {
  enum class Style : std::uint8_t {
    operand,
    implicit,  ///< A captured value, or one that comes from or goes to something omitted.
    unseen,    ///< Invisible. It only keeps its source above its target.
    owns,      ///< From a node to its subgraph's frame.
  };

  Index net = 0;
  Index target = 0;
  Style style = Style::operand;
  std::uint32_t position = kNone;  ///< Among the target's operands, where that matters.
};

/// What a frame looks like when it is folded.
struct FoldedFrame {
  Box box;
  bool starts_open = false;
};

/// A node that has no box of its own, because it is in a folded module or a closed subgraph.
struct HiddenNode {
  NodeId node = NodeId::none;
  Index box = kNone;  ///< `kNone` in a later block of a repeat, for which the first block stands.
};

/// A frame comes before its contents, and is never empty.
struct Diagram {
  std::string title;
  std::vector<Box> boxes;
  std::vector<Net> nets;
  std::vector<Link> links;
  std::map<Index, FoldedFrame> folded_frames;  ///< By frame, in a diagram that can be explored.
  std::vector<HiddenNode> hidden_nodes;
  std::vector<Colours> palette;
  Legend legend;  ///< Without entries in a picture that has the default colours.

  Index add(Box box) {
    boxes.push_back(std::move(box));
    return static_cast<Index>(boxes.size() - 1);
  }
  Index add(Net net) {
    nets.push_back(std::move(net));
    return static_cast<Index>(nets.size() - 1);
  }
  Buckets<Index> links_by_net() const {
    return {nets.size(), [&](auto put) {
              for (Index i = 0; i < links.size(); ++i) put(links[i].net, i);
            }};
  }
};

}  // namespace irlens::diagram
