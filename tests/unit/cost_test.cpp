#include <gtest/gtest.h>

#include "analysis/cost/ranking.h"
#include "analysis/cost/series_groups.h"
#include "analysis/cost/series_table.h"
#include "analysis/cost/statistics.h"
#include "analysis/cost/workload.h"
#include "irlens/error.h"
#include "test_model.h"
#include "text.h"

namespace irlens {
namespace {

constexpr NodeId kFirst{0};
constexpr NodeId kRelu{1};
constexpr NodeId kSecond{2};

// Two products share one weight of 64 bytes, and a weight of 32 bytes is unused.
Model tied_products(const std::string& last_type = "float32[2,4]") {
  TestModel m;
  m.input("x", "float32[2,4]");
  m.weight("w", "float32[4,4]", std::vector<float>(16, 1));
  m.weight("spare", "float32[2,4]", std::vector<float>(8, 2));
  m.node("MatMul", {"x", "w"}, {"a"}).type("float32[2,4]").scope("block.fc");
  m.node("Relu", {"a"}, {"b"}).type(last_type).scope("block.act");
  m.node("MatMul", {"b", "w"}, {"y"}).type(last_type).scope("head").name("second");
  m.output("y");
  return m.finish();
}

// The branches do 32 and 64 MACs.
Model unequal_branches() {
  TestModel m;
  m.input("c", "bool[]");
  m.input("x", "float32[2,4]");
  m.input("small", "float32[4,4]");
  m.input("large", "float32[4,8]");
  const NodeId choice = m.node("If", {"c"}, {"y"});
  TestGraph& cheap = m.subgraph(choice, "then_branch", Graph::Role::branch);
  cheap.node("MatMul", {"x", "small"}, {"p"}).type("float32[2,4]");
  cheap.output("p");
  TestGraph& costly = m.subgraph(choice, "else_branch", Graph::Role::branch);
  costly.node("MatMul", {"x", "large"}, {"q"}).type("float32[2,8]");
  costly.output("q");
  m.output("y");
  return m.finish();
}

std::string series_error(SeriesTable& table, std::string_view name) {
  try {
    table.get(name);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(Cost, AmountsSaturateAndKeepTheirDoubt) {
  const Amount huge{UINT64_MAX / 2};
  const Amount doubtful{3, false};
  EXPECT_EQ(huge.times({4}).known, UINT64_MAX);
  EXPECT_FALSE(doubtful.times({2}).is_exact);
  EXPECT_TRUE(doubtful.times({}).is_zero());
}

TEST(Cost, SeriesAddUpToTheStatistics) {
  const Model model = tied_products();
  const Statistics statistics(model, {});
  EXPECT_EQ(statistics.total.macs, 64U);
  EXPECT_EQ(statistics.total.weight_bytes, 96U);

  SeriesTable table(model);
  const Series& macs = table.get("macs");
  EXPECT_EQ(macs[kFirst].number, 32);
  EXPECT_EQ(macs[kRelu].number, 0);
  EXPECT_EQ(total(model, macs).number, 64);

  const Series& weights = table.get("weight_bytes");
  EXPECT_EQ(weights[kFirst].number, 64);
  EXPECT_TRUE(weights[kSecond].is_empty());
  ASSERT_EQ(weights.unassigned.size(), 1U);
  EXPECT_EQ(weights.unassigned[0].name, "(unused)");
  EXPECT_EQ(total(model, weights).number, 96);
}

TEST(Cost, ASharedWeightGoesToItsFirstSelectedUser) {
  const Model model = tied_products();
  SeriesTable table(model);
  const Series part =
      table.selected_part(table.get("weight_bytes"), Selection(model, {.nodes = {"second"}}));
  EXPECT_EQ(part[kSecond].number, 64);
  EXPECT_EQ(total(model, part).number, 64);
}

TEST(Cost, AnUnknownSizeMakesTotalsPartialAndSaysWhy) {
  const Model model = tied_products("float32[N,4]");
  SeriesTable table(model);
  for (const char* name : {"macs", "activation_bytes"}) {
    const Series& series = table.get(name);
    EXPECT_FALSE(series[kSecond].number);
    EXPECT_TRUE(series[kSecond].is_partial);
    EXPECT_TRUE(total(model, series).is_partial);
    ASSERT_EQ(series.gaps.size(), 1U);
    EXPECT_TRUE(has(series.gaps[0], "a size is symbolic"));
  }
}

TEST(Cost, TheCheapestBranchCountsAndTheOtherIsNotFree) {
  const Model model = unequal_branches();
  SeriesTable table(model);
  const Series& macs = table.get("macs");
  EXPECT_EQ(macs.text(total(model, macs)), "32 + ?");
  EXPECT_EQ(macs.text(macs[NodeId{2}]), "?");
}

TEST(Cost, ANodeHasTheFoldOfItsResults) {
  TestModel m;
  m.input("x", "float32[6]");
  const NodeId split = m.node("Split", {"x"}, {"a", "b"}).type("float32[2]");
  m.builder[m.value("b")].type = test_type(m.builder, "float32[4]");
  const ValueId b = m.value("b");
  const Model model = m.finish();
  SeriesTable table(model);
  const Series& bytes = table.get("activation_bytes");
  EXPECT_EQ(bytes.values[row(b)].number, 16);
  EXPECT_EQ(bytes[split].number, 24);
  EXPECT_EQ(total(model, bytes).number, 48);
}

TEST(Cost, AnInputOfUnknownSizeIsAGapAtNoNode) {
  TestModel m;
  m.input("x", "float32[N]");
  m.node("Shape", {"x"}, {"y"}).type("int64[1]");
  const Model model = m.finish();
  SeriesTable table(model);
  const Series& bytes = table.get("activation_bytes");
  EXPECT_EQ(bytes.text(total(model, bytes)), "8 B + ?");
  ASSERT_EQ(bytes.gaps.size(), 1U);
  EXPECT_TRUE(bytes.gaps[0].starts_with("a size is symbolic"));
}

TEST(Cost, RanksAndGroupsByTheFold) {
  const Model model = tied_products();
  Series series{.nodes = {{1}, {5}, {3}}};
  const ScopeId block = model[model[kFirst].scope].parent;
  EXPECT_EQ(ranked_nodes(model, series), (std::vector{kRelu, kSecond, kFirst}));
  EXPECT_EQ(SeriesGroups(model, series).modules[row(block)].figure.number, 6);
  EXPECT_EQ(SeriesGroups(model, series).operators[1].figure.number, 4);
  EXPECT_TRUE(has_shares(series));

  series.fold = Fold::min;
  EXPECT_EQ(ranked_nodes(model, series), (std::vector{kFirst, kSecond, kRelu}));
  EXPECT_EQ(SeriesGroups(model, series).modules[row(block)].figure.number, 1);
  EXPECT_FALSE(has_shares(series));
  EXPECT_FALSE(has_shares({.nodes = {{1}, {-1}}}));
}

TEST(Cost, TheTableSaysWhichSeriesThereAre) {
  const Model model = tied_products();
  SeriesTable table(model);
  EXPECT_TRUE(table.measured().empty());
  EXPECT_EQ(&table.get("Weight bytes"), &table.get("weight-bytes"));
  EXPECT_TRUE(has(series_error(table, "mac"), "did you mean \"macs\""));
  EXPECT_TRUE(has(series_error(table, "zzzzzz"), "macs, weight_bytes"));
  EXPECT_TRUE(has(series_error(table, "time"), "--profile"));
}

}  // namespace
}  // namespace irlens
