#include <gtest/gtest.h>

#include "analysis/select/node_lookup.h"
#include "analysis/select/operator_pattern.h"
#include "irlens/error.h"
#include "irlens/selection.h"
#include "test_model.h"
#include "text.h"

namespace irlens {
namespace {

// stem -> left, right -> join -> branch, whose subgraph holds `inner`.
Model diamond() {
  TestModel m;
  m.input("x");
  m.node("Conv", {"x"}, {"a"}).name("stem").scope("stem");
  m.node("Relu", {"a"}, {"b"}).name("left").scope("block.left");
  m.node("Conv", {"a"}, {"c"}).name("right").scope("block.right");
  m.node("Add", {"b", "c"}, {"d"}).name("join").scope("block");
  const NodeId branch = m.node("If", {"d"}, {"y"}).name("branch").scope("head");
  TestGraph& inside = m.subgraph(branch, "then_branch", Graph::Role::branch);
  inside.node("Neg", {"d"}, {"e"}).name("inner").scope("head");
  inside.output("e");
  m.output("y");
  return m.finish();
}

// The names of the selected nodes, or the error.
std::string selected(const Query& query) {
  const Model model = diamond();
  try {
    const Selection selection(model, query);
    std::vector<std::string> names;
    for (std::uint32_t i = 0; i < model.nodes().size(); ++i) {
      if (selection.contains(NodeId{i})) names.emplace_back(model.nodes()[i].name);
    }
    return join(names, " ");
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Select, FindsANodeByNameResultOrAddress) {
  const Model model = diamond();
  for (const char* text : {"right", "c", "2", "#2"})
    EXPECT_EQ(model[find_node(model, text)].name, "right") << text;
  EXPECT_EQ(model[find_node(model, "#4/then_branch/0")].name, "inner");
}

TEST(Select, TakesRangesAndGlobs) {
  EXPECT_EQ(selected({.nodes = {"1..3"}}), "left right join");
  EXPECT_EQ(selected({.nodes = {"*t"}}), "left right");
}

TEST(Select, GrowsByItsRadius) {
  EXPECT_EQ(selected({.around = {"left"}}), "stem left join");
  EXPECT_EQ(selected({.around = {"left"}, .radius = 0}), "left");
}

TEST(Select, TakesAllPathsBetweenTwoNodesInEitherOrder) {
  EXPECT_EQ(selected({.between = {{"stem", "join"}}}), "stem left right join");
  EXPECT_EQ(selected({.between = {{"join", "left"}}}), "left join");
  EXPECT_TRUE(has(selected({.between = {{"left", "right"}}}), "no path joins"));
}

TEST(Select, NarrowsByOperatorAndModule) {
  EXPECT_EQ(selected({.ops = {"conv"}}), "stem right");
  EXPECT_EQ(selected({.scopes = {"block"}}), "left right join");
  EXPECT_EQ(selected({.ops = {"conv"}, .scopes = {"block"}}), "right");
  EXPECT_TRUE(has(selected({.ops = {"relu"}, .scopes = {"stem"}}), "no node meets all parts"));
}

TEST(Select, TakesWhatIsInsideANodeAndShowsWhatIsAroundIt) {
  EXPECT_EQ(selected({.nodes = {"branch"}}), "branch inner");
  const Model model = diamond();
  const Selection inner(model, {.nodes = {"inner"}});
  EXPECT_FALSE(inner.contains(find_node(model, "branch")));
  EXPECT_TRUE(inner.shows(find_node(model, "branch")));
  EXPECT_FALSE(inner.shows(find_node(model, "join")));
}

TEST(Select, SaysWhyANameIsNoNode) {
  EXPECT_TRUE(has(selected({.nodes = {"rigth"}}), "right"));
  EXPECT_TRUE(has(selected({.nodes = {"x"}}), "is an input or a weight"));
  EXPECT_TRUE(has(selected({.nodes = {"9"}}), "the main graph has 5 nodes"));
}

TEST(Select, RefusesANameThatTwoNodesHave) {
  TestModel m;
  m.node("Relu", {}, {"a"}).name("twin");
  m.node("Relu", {}, {"b"}).name("twin");
  EXPECT_THROW(find_node(m.finish(), "twin"), Error);
}

TEST(OperatorPatterns, MatchWholeWordsInAnySpelling) {
  TestModel m("pt2");
  for (const char* op : {"aten.add.Tensor", "aten.add.Scalar", "aten.addmm.default"})
    m.node(op, {}, {op});
  const Model model = m.finish();
  const std::map<std::string, std::size_t> counts = {
      {"add", 2},  {"aten::add.Tensor", 1}, {"torch.ops.aten.add.Tensor", 1},
      {"add*", 3}, {"add,addmm", 3},        {"add,aten.add", 2},
      {"mm", 0}};
  for (const auto& [pattern, count] : counts)
    EXPECT_EQ(count_operators(model, pattern), count) << pattern;
  EXPECT_THROW(count_operators(model, "add,,mm"), Error);
}

}  // namespace
}  // namespace irlens
