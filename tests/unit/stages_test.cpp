#include "model/stages.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "formats/stages/file_graphs.h"
#include "formats/stages/sources.h"
#include "irlens/error.h"
#include "match/traced.h"
#include "model/attribute_lookup.h"
#include "model/metadata_keys.h"
#include "test_model.h"

namespace irlens {
namespace {

using Indices = std::vector<std::size_t>;
using Labels = std::vector<std::string>;

Model model_of_operator(std::string_view op, std::string_view scope = {}) {
  TestModel m;
  m.input("x");
  TestNode node = m.node(op, {"x"}, {"y"});
  if (!scope.empty()) node.scope(scope);
  m.output("y");
  return m.finish();
}

template <class Action>
std::string message_thrown_by(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

// Each stage is one node whose operator is the label. The label `damaged` cannot be loaded.
class StagesTest : public testing::Test {
 protected:
  Stages make(const Labels& labels, std::size_t cache_size = Stages::kDefaultCacheSize) {
    std::vector<Stage> stages;
    for (const std::string& label : labels) {
      stages.push_back({label, [this, label](bool) {
                          loaded.push_back(label);
                          if (label == "damaged") throw Error("it is cut off");
                          return model_of_operator(label);
                        }});
    }
    return Stages(std::move(stages), cache_size);
  }

  Labels loaded;
};

TEST_F(StagesTest, LoadsOnlyWhatIsAskedFor) {
  Stages stages = make({"a", "b", "c"});
  EXPECT_EQ(stages.size(), 3U);
  EXPECT_EQ(stages.label(2), "c");
  EXPECT_EQ(stages.find("b"), Indices{1});
  EXPECT_EQ(loaded, Labels{});
  EXPECT_EQ(stages[1]->nodes()[0].op, "b");
  EXPECT_EQ(loaded, Labels{"b"});
}

TEST_F(StagesTest, WalkingInPairsLoadsEachStageOnceAndKeepsTwo) {
  const Labels labels{"a", "b", "c", "d", "e"};
  Stages stages = make(labels);
  std::vector<std::weak_ptr<const Model>> seen{stages[0]};
  for (std::size_t index = 1; index < stages.size(); ++index) {
    const auto before = stages[index - 1];
    seen.emplace_back(stages[index]);
    EXPECT_EQ(std::ranges::count_if(seen, [](const auto& model) { return !model.expired(); }), 2);
  }
  EXPECT_EQ(loaded, labels);
}

TEST_F(StagesTest, EvictsTheLeastRecentlyUsed) {
  Stages stages = make({"a", "b", "c", "d"}, 3);
  for (const std::size_t index : {0, 1, 2, 0, 3, 0, 2, 1}) stages[index];
  EXPECT_EQ(loaded, (Labels{"a", "b", "c", "d", "b"}));
}

TEST_F(StagesTest, AModelInUseOutlivesTheCache) {
  Stages stages = make({"a", "b"}, 1);
  const auto first = stages[0];
  stages[1];
  EXPECT_EQ(first.use_count(), 1);
  EXPECT_EQ(first->nodes()[0].op, "a");
}

TEST_F(StagesTest, ADamagedStageIsNamedAndTheOthersOpen) {
  Stages stages = make({"a", "damaged", "c"});
  stages[0];
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_EQ(message_thrown_by([&] { stages[1]; }), "stage 1 \"damaged\": it is cut off");
  EXPECT_EQ(stages[2]->nodes()[0].op, "c");
  EXPECT_EQ(stages[0]->nodes()[0].op, "a");
}

TEST_F(StagesTest, FindsByLabelBeforePosition) {
  const Stages stages = make({"dce", "0", "dce", "cse"});
  EXPECT_EQ(stages.find("cse"), Indices{3});
  EXPECT_EQ(stages.find("0"), Indices{1});
  EXPECT_EQ(stages.find("2"), Indices{2});
  EXPECT_EQ(stages.find("dce"), (Indices{0, 2}));
  EXPECT_EQ(stages.find("4"), Indices{});
}

class PassFolderTest : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  void write(const std::string& name, const std::string& op) const {
    std::ofstream(folder / name) << "HloModule m\n\nENTRY main {\n  x = f32[2] parameter(0)\n"
                                 << "  ROOT y = f32[2] " << op << "(x)\n}\n";
  }

  const std::filesystem::path folder =
      std::filesystem::path(testing::TempDir()) /
      concat("irlens_", testing::UnitTest::GetInstance()->current_test_info()->name());
};

TEST_F(PassFolderTest, SortsByNumberAndSkipsOtherFiles) {
  write("10_last.hlo", "negate");
  write("9_first.hlo", "abs");
  write("9_first.hlo.data", "abs");
  write("notes.hlo", "abs");
  Stages stages = open_stages(folder);
  ASSERT_EQ(stages.size(), 2U);
  EXPECT_EQ(stages.label(0), "9_first");
  EXPECT_EQ(stages.label(1), "10_last");
  EXPECT_EQ(stages[1]->nodes().back().op, "negate");
}

TEST_F(PassFolderTest, ADamagedFileIsNamedOnceAndOnlyWhenLoaded) {
  std::ofstream(folder / "0_damaged.json") << "{\"cut\": ";
  write("1_sound.hlo", "abs");
  Stages stages = open_stages(folder);
  const std::string message = message_thrown_by([&] { stages[0]; });
  EXPECT_TRUE(message.starts_with((folder / "0_damaged.json").string() + ": ")) << message;
  EXPECT_EQ(stages[1]->nodes().back().op, "abs");
}

TEST_F(PassFolderTest, RefusesWhatHoldsNoPasses) {
  write("0_only.hlo", "abs");
  EXPECT_TRUE(message_thrown_by([&] {
                open_stages(folder);
              }).ends_with("fewer than two files whose names start with a number"));
  EXPECT_TRUE(message_thrown_by([&] {
                open_stages(folder / "0_only.hlo");
              }).ends_with("; name a second model, or a folder of passes"));
  EXPECT_THROW(open_stages(folder / "missing"), Error);
}

// The entry graphs are `main`, `step` and `step`, and the first has a branch `inner`.
Builder file_of_three_graphs() {
  TestModel m;
  m.input("x");
  TestGraph& inner = m.subgraph(m.node("If", {"x"}, {"y"}), "inner", Graph::Role::branch);
  inner.node("RandomNormal", {}, {"noise"});
  inner.output("noise");
  m.output("y");
  for (const char* op : {"Relu", "Tanh"}) {
    TestGraph& step = m.graph("step", Graph::Role::entry);
    step.input("x");
    step.node(op, {"x"}, {"y"});
    step.output("y");
  }
  return Builder(m.finish());
}

std::string_view only_operator_in_view(const Model& model) {
  EXPECT_EQ(model.entry_graphs().size(), 1U);
  return model[model[model.main_graph()].nodes[0]].op;
}

TEST(FileGraphs, EachEntryGraphIsAStageThatCanBeLoadedAgain) {
  Stages stages = graphs_as_stages(file_of_three_graphs());
  ASSERT_EQ(stages.size(), 3U);
  EXPECT_EQ(stages.label(1), "step");
  const Labels operators{"If", "Relu", "Tanh"};
  for (const std::size_t index : {2, 0, 1, 2})
    EXPECT_EQ(only_operator_in_view(*stages[index]), operators[index]);
  EXPECT_EQ(only_operator_in_view(std::move(stages).take(0)), "If");
}

TEST(FileGraphs, AGraphIsChosenByNameOrPosition) {
  const auto choose = [](std::string_view name) {
    return choose_graph(file_of_three_graphs(), name);
  };
  EXPECT_EQ(choose("").entry_graphs().size(), 3U);
  EXPECT_EQ(only_operator_in_view(choose("main")), "If");
  EXPECT_EQ(only_operator_in_view(choose("2")), "Tanh");
  EXPECT_EQ(only_operator_in_view(choose("inner")), "RandomNormal");
  EXPECT_TRUE(message_thrown_by([&] { choose("step"); }).starts_with("2 graphs are named"));
  EXPECT_TRUE(message_thrown_by([&] { choose("3"); }).starts_with("there is no graph"));
}

TEST(TracedThrough, FollowsANodeToTheEarliestStage) {
  const auto stage = [](const char* label, std::string_view scope) {
    return model_stage(label, std::make_shared<Model>(model_of_operator("Relu", scope)));
  };
  const Model model = traced_through(model_of_operator("Relu"),
                                     Stages({stage("source", "block.act"), stage("exported", "")}));
  const Node& node = model.nodes()[0];
  ASSERT_NE(node.scope, ScopeId::none);
  EXPECT_EQ(model[node.scope].path, "block.act");
  Labels files;
  for (const AttributeValue& step : list_items(node.metadata, keys::kTraced))
    files.emplace_back(*find<std::string_view>(step.as<Map>()->entries, "file"));
  EXPECT_EQ(files, (Labels{"exported", "source"}));
}

}  // namespace
}  // namespace irlens
