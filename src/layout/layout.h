#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

// Layered, top-to-bottom layout of boxes in nested frames, by Sugiyama's method. It knows nothing
// of models or text, and works in whole pixels. The steps are:
//
//   1. Splitting into clusters, and cycle removal   cluster.cpp
//   2. Rank (layer) assignment                      ranking.cpp
//   3. Dummy nodes for long edges                   layers.cpp
//   4. Crossing reduction                           ordering.cpp
//   5. Coordinate assignment                        alignment.cpp, compaction.cpp,
//                                                   cluster_layout.cpp
//   6. Edge routing                                 routing.cpp
//
// Edges are hyperedges, named as in circuit layout: a net has one source and many pins.
namespace irlens::layout {

using Index = std::uint32_t;
constexpr Index kNone = UINT32_MAX;

/// The height kept free under a box for the labels of its nets.
constexpr int kLabelHeight = 15;
/// Every line runs straight down for this long before it meets a box.
constexpr int kStraightEnd = 10;

struct Box {
  int width = 0;        ///< For a frame, of its title.
  int height = 0;       ///< For a frame, of its title.
  Index frame = kNone;  ///< The frame it is in, which must come before it.
  bool is_frame = false;
};

/// A hyperedge: all the lines that carry one value. Its source is never a frame.
struct Net {
  Index source = 0;
  int label_width = 0;
};

/// One use of a net. The target may be a frame, if no other line enters that frame.
struct Link {
  Index net = 0;
  Index target = 0;
  int label_width = 0;  ///< Room beside the arrowhead.
};

/// The order of boxes and links is the left-to-right order that crossing reduction starts from.
struct Problem {
  std::vector<Box> boxes;
  std::vector<Net> nets;
  std::vector<Link> links;
};

struct Position {
  int x = 0;
  int y = 0;
  bool operator==(const Position&) const = default;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

/// The control points of the cubic Bezier curve between two corners. The curve is vertical at both
/// ends, and straight if the corners share x or y.
inline std::pair<Position, Position> controls(Position from, Position to) {
  const int third = (to.y - from.y) / 3;
  return {{from.x, from.y + third}, {to.x, to.y - third}};
}

/// A corner of a net's lines. The `previous` links form a tree whose root is the source.
struct Point {
  Position at;
  Index previous = kNone;
};

struct Route {
  Index end = kNone;      ///< The last point.
  bool reversed = false;  ///< It closes a cycle, and its points lead from target to source.
};

struct Layout {
  int width = 0;
  int height = 0;
  std::vector<Rect> boxes;  ///< May be wider than asked, to fit their lines.
  std::vector<Point> points;
  std::vector<Route> routes;                    ///< For each link.
  std::vector<std::optional<Position>> labels;  ///< For each net, its label's top left corner.
};

/// No boxes overlap, no line passes through a box, and lines of two nets may cross but never
/// overlap. Throws Error if the lines are too many and too long to fit in memory.
Layout arrange(const Problem& problem);

/// The rank that each box would have if there were no frames.
std::vector<Index> flat_ranks(Problem problem);

/// Lists the corners of routes, without those that only lie on a straight run.
class RouteTracer {
 public:
  explicit RouteTracer(const Layout& layout);
  /// From source to target. Valid until the next call.
  const std::vector<Position>& corners(const Route& route);

 private:
  const Layout& layout_;
  std::vector<Index> run_start_;
  std::vector<Position> corners_;
};

}  // namespace irlens::layout
