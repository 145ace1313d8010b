#include <gtest/gtest.h>

#include "analysis/explain/explanation.h"
#include "analysis/explain/line_lookup.h"
#include "irlens/error.h"
#include "test_model.h"
#include "text.h"

namespace irlens {
namespace {

constexpr NodeId kConv{0};
constexpr NodeId kAdd{1};

Model residual() {
  TestModel m;
  m.input("x");
  m.weight("w", "float32[1,1,3,3]");
  m.node("Conv", {"x", "w"}, {"a"})
      .name("conv")
      .attribute("group", 1)
      .scope("block.conv")
      .trace({{"/src/net/model.py", 30}, {"/src/net/block.py", 10}});
  m.node("Add", {"a", "x"}, {"y"}).trace({{"/src/net/model.py", 30}, {"/src/net/block.py", 14}});
  m.output("y");
  return m.finish();
}

TEST(Explanation, OfANodeHasItsOperandsAttributesUsersAndSource) {
  const Model model = residual();
  const Explanation conv(model, find_subject(model, "conv"));
  EXPECT_EQ(conv.target, "Conv");
  ASSERT_EQ(conv.arguments.size(), 2U);
  EXPECT_EQ(model[conv.arguments[1].values.at(0)].name, "w");
  EXPECT_EQ(conv.keywords.at(0).name, "group");
  EXPECT_EQ(conv.users, std::vector{kAdd});
  EXPECT_EQ(conv.scope->path, "block.conv");
  EXPECT_EQ(conv.source->line, 10U);
  EXPECT_FALSE(conv.is_output);
  EXPECT_TRUE(Explanation(model, kAdd).is_output);
}

TEST(Explanation, IsAlsoOfAnInputOrOfTheOutputs) {
  const Model model = residual();
  const Explanation input(model, find_subject(model, "x"));
  EXPECT_EQ(input.kind, "input");
  EXPECT_EQ(input.users, (std::vector{kConv, kAdd}));
  EXPECT_EQ(nodes_at(model, find_subject(model, "output")), std::vector{kAdd});
  EXPECT_THROW(Explanation(model, NodeId{2}), Error);
}

TEST(Explanation, PlacesANodeWithTheDelegateCallAroundIt) {
  TestModel m("pte");
  const NodeId call = m.node("delegate", {}, {}).kind(Node::Kind::delegate_call).backend("npu");
  const NodeId inner = m.subgraph(call, "payload", Graph::Role::payload).node("ADD", {}, {});
  const Model model = m.finish();
  EXPECT_EQ(Explanation(model, inner).placement->backend, "npu");
}

std::string lookup_error(const Model& model, std::string_view place) {
  try {
    find_source_lines(model, place);
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(SourceLines, AreFoundAnywhereInAStackByTheEndOfTheirPath) {
  const Model model = residual();
  EXPECT_EQ(find_source_lines(model, "model.py:30").at(0).nodes, (std::vector{kConv, kAdd}));
  EXPECT_EQ(find_source_lines(model, R"(net\block.py:14)").at(0).nodes, std::vector{kAdd});
  EXPECT_TRUE(has(lookup_error(model, "lock.py:14"), "no node comes from a file"));
  EXPECT_TRUE(has(lookup_error(model, "block.py:12"), "are lines 10 and 14"));
}

TEST(SourceLines, SuggestAnEtrecordOnlyWhereOneHelps) {
  EXPECT_TRUE(has(lookup_error(TestModel("pte").finish(), "a.py:1"), "--etrecord"));
  EXPECT_EQ(lookup_error(TestModel("onnx").finish(), "a.py:1"),
            "this model records no source lines");
}

}  // namespace
}  // namespace irlens
