#include "layout/layout.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "random_problem.h"

namespace irlens::layout {
namespace {

// A straight line or a curve, which stays within the rectangle between its ends.
struct Stroke {
  Position from;
  Position to;
  Index net;

  Rect bounds() const {
    return {std::min(from.x, to.x), std::min(from.y, to.y), std::abs(from.x - to.x),
            std::abs(from.y - to.y)};
  }
};

bool overlap(const Rect& a, const Rect& b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

bool holds(const Rect& outer, const Rect& inner) {
  return outer.x <= inner.x && outer.y <= inner.y &&
         inner.x + inner.width <= outer.x + outer.width &&
         inner.y + inner.height <= outer.y + outer.height;
}

bool on_border(const Rect& rect, Position p) {
  const Rect point{p.x, p.y, 0, 0};
  return holds(rect, point) && !overlap(rect, point);
}

bool share_a_stretch(const Stroke& a, const Stroke& b) {
  const Rect p = a.bounds();
  const Rect q = b.bounds();
  if (p.width == 0 && q.width == 0)
    return p.x == q.x && p.y < q.y + q.height && q.y < p.y + p.height;
  return (a.from == b.from && a.to == b.to) || (a.from == b.to && a.to == b.from);
}

class Drawn {
 public:
  explicit Drawn(Problem problem) : problem_(std::move(problem)), layout_(arrange(problem_)) {}

  void check_boxes() const {
    for (Index a = 0; a < problem_.boxes.size(); ++a) {
      const Index frame = problem_.boxes[a].frame;
      ASSERT_TRUE(holds(frame == kNone ? page() : layout_.boxes[frame], layout_.boxes[a])) << a;
      ASSERT_GE(layout_.boxes[a].width, problem_.boxes[a].width);
      for (Index b = 0; b < a; ++b) {
        ASSERT_TRUE(is_inside(a, b) || !overlap(layout_.boxes[a], layout_.boxes[b]))
            << a << ' ' << b;
      }
    }
  }

  void check_routes(bool acyclic) {
    RouteTracer tracer(layout_);
    for (Index i = 0; i < problem_.links.size(); ++i) {
      const Link& link = problem_.links[i];
      const Index source = problem_.nets[link.net].source;
      const auto& corners = tracer.corners(layout_.routes[i]);
      ASSERT_TRUE(on_border(layout_.boxes[source], corners.front())) << i;
      ASSERT_TRUE(on_border(layout_.boxes[link.target], corners.back())) << i;
      for (std::size_t c = 1; c < corners.size(); ++c) {
        ASSERT_TRUE(!acyclic || corners[c].y > corners[c - 1].y) << i;
        check_stroke(strokes_.emplace_back(Stroke{corners[c - 1], corners[c], link.net}), source,
                     link.target);
      }
    }
  }

  void check_nets_keep_apart() const {
    for (const Stroke& a : strokes_) {
      ASSERT_TRUE(std::ranges::none_of(strokes_, [&](const Stroke& b) {
        return a.net != b.net && share_a_stretch(a, b);
      })) << a.net;
    }
  }

  void check_labels() const {
    for (Index net = 0; net < problem_.nets.size(); ++net) {
      const auto& at = layout_.labels[net];
      if (!at || problem_.nets[net].label_width == 0) continue;
      const Rect label{at->x, at->y, problem_.nets[net].label_width, kLabelHeight};
      ASSERT_TRUE(holds(page(), label));
      ASSERT_TRUE(std::ranges::none_of(strokes_, [&](const Stroke& s) {
        return overlap(label, s.bounds());
      })) << net;
    }
  }

 private:
  Rect page() const { return {0, 0, layout_.width, layout_.height}; }

  bool is_inside(Index box, Index frame) const {
    while (box != kNone && problem_.boxes[box].frame != frame) box = problem_.boxes[box].frame;
    return box != kNone;
  }

  void check_stroke(const Stroke& stroke, Index source, Index target) const {
    ASSERT_TRUE(holds(page(), stroke.bounds()));
    for (Index box = 0; box < problem_.boxes.size(); ++box) {
      if (is_inside(source, box) || is_inside(target, box)) continue;
      ASSERT_FALSE(overlap(layout_.boxes[box], stroke.bounds()))
          << "net " << stroke.net << ", box " << box;
    }
  }

  Problem problem_;
  Layout layout_;
  std::vector<Stroke> strokes_;
};

void check_random_graphs(Recipe recipe) {
  for (unsigned seed = 0; seed < 150 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    recipe.boxes = seed % 50;
    Drawn drawn(random_problem(seed, recipe));
    drawn.check_boxes();
    drawn.check_routes(!recipe.cycles);
    drawn.check_nets_keep_apart();
    drawn.check_labels();
  }
}

TEST(Layout, FlatGraphs) { check_random_graphs({}); }
TEST(Layout, NestedFrames) { check_random_graphs({.frames = 6}); }
TEST(Layout, CyclesAndLoops) { check_random_graphs({.frames = 3, .cycles = true}); }

TEST(Layout, ADeepChainWithSkipsIsStraight) {
  constexpr Index kLength = 30'000;
  Problem problem;
  for (Index i = 0; i < kLength; ++i) {
    problem.boxes.push_back({40 + static_cast<int>(i % 7) * 10, 22});
    problem.nets.push_back({i});
    if (i + 1 < kLength) problem.links.push_back({i, i + 1});
    if (i % 3 == 0 && i + 3 < kLength) problem.links.push_back({i, i + 3});
  }
  const Layout layout = arrange(problem);
  const auto centre = [](const Rect& box) { return box.x + box.width / 2; };
  EXPECT_EQ(std::ranges::count(layout.boxes, centre(layout.boxes[0]), centre), kLength);
  EXPECT_LT(layout.width, 200);
}

}  // namespace
}  // namespace irlens::layout
