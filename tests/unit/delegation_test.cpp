#include "analysis/delegation/delegation.h"

#include <gtest/gtest.h>

#include "analysis/delegation/deployment.h"
#include "model/metadata_keys.h"
#include "test_model.h"

namespace irlens {
namespace {

TestNode add_call(TestModel& m, const TestGraph::Names& inputs, const std::string& result,
                  std::string_view backend) {
  return m.node("delegate", inputs, {result}).kind(Node::Kind::delegate_call).backend(backend);
}

TEST(Delegation, CountsWhatIsInsideAndOutsideAndKeepsUnknownApartFromZero) {
  TestModel m("executorch-edge");
  m.input("x", "float32[2,3]");
  const NodeId call = add_call(m, {"x", "x"}, "a", "Open").type("float32[<=8]");
  TestGraph& inside = m.subgraph(call, keys::kAbsorbed, Graph::Role::payload);
  inside.node("aten.add.Tensor", {}, {"sum"});
  inside.node("aten.relu.default", {"sum"}, {"relu"});
  m.node("aten.sort.default", {"a"}, {"b"});
  m.node("getitem", {"b"}, {"c"});
  add_call(m, {"c"}, "y", "Opaque");
  const Model model = m.finish();
  const Delegation delegation(model);

  EXPECT_TRUE(is_partitioned(model));
  EXPECT_EQ(delegation.total.calls, 2U);
  EXPECT_EQ(delegation.fallback.count(), 1U);  // `getitem` runs no kernel.
  EXPECT_EQ(delegation.backends.at("Opaque").operators, std::nullopt);
  EXPECT_EQ(delegation.total.operators, std::nullopt);
  const Delegation::Partitions& open = delegation.backends.at("Open");
  EXPECT_EQ(open.operators, 2U);
  EXPECT_EQ(open.inputs.tensors, 1U);
  EXPECT_EQ(open.inputs.bytes, 24U);
  EXPECT_EQ(open.outputs.bytes, std::nullopt);
  EXPECT_EQ(open.outputs.max_bytes, 32U);
}

TEST(Delegation, TakesNodesThatArePlacedOneByOne) {
  TestModel m("embedded");
  m.node("conv", {}, {"a"}).backend("npu");
  m.node("sort", {"a"}, {"y"});
  const Model model = m.finish();
  const Delegation delegation(model);
  EXPECT_EQ(delegation.total.calls, 0U);
  EXPECT_EQ(delegation.backends.at("npu").operators, 1U);
  EXPECT_EQ(delegation.fallback.sorted().at(0)->name, "sort");
}

TEST(Delegation, SaysWhyAndWhereANodeFellBack) {
  const Attribute reasons[] = {{"Xnnpack", std::string_view("no int64")}};
  TestModel m("executorch-edge");
  const NodeId sort = m.node("aten.sort.default", {}, {"y"})
                          .metadata(keys::kNotDelegated, Map{reasons})
                          .scope("head")
                          .trace({{"model.py", 42}});
  const Model model = m.finish();
  EXPECT_TRUE(is_partitioned(model));
  EXPECT_EQ(location_text(model, model[sort]),
            "not delegated: no int64, in head, from model.py:42");
}

TEST(Deployment, CountsASharedPayloadOnceAndTheLargestScratch) {
  TestModel m("pte");
  for (const int scratch : {10, 30, 20}) {
    add_call(m, {}, "y", "EthosUBackend")
        .attribute(keys::kPayloadBytes, 100)
        .attribute("scratch_size", scratch)
        .metadata(keys::kPayloadOffset, scratch == 20 ? 100 : 0);
  }
  const Model model = m.finish();
  const Deployment deployment(model);
  EXPECT_EQ(deployment.backends.at("EthosUBackend").calls, 3U);
  EXPECT_EQ(deployment.backends.at("EthosUBackend").payload_bytes, 200U);
  EXPECT_EQ(deployment.scratch.at("main").bytes, 30U);
}

TEST(Deployment, DoesNotKnowTheScratchIfOneCallDoesNotSay) {
  TestModel m("pte");
  add_call(m, {}, "a", "EthosUBackend");
  add_call(m, {}, "b", "EthosUBackend").attribute("scratch_size", 10);
  const Model model = m.finish();
  EXPECT_EQ(Deployment(model).scratch.at("main").bytes, std::nullopt);
}

}  // namespace
}  // namespace irlens
