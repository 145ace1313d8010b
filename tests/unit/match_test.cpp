#include <gtest/gtest.h>

#include <algorithm>

#include "match/content_hashes.h"
#include "match/matching.h"
#include "model/dataflow.h"
#include "test_model.h"

namespace irlens::matching {
namespace {

using Lines = std::vector<std::string>;

// Sorted lines such as `a+b = c`, `-removed` and `+added`. A node goes by its first result.
Lines groups_as_text(const Matching& matching) {
  const auto name_of = [&](int side, NodeId id) {
    return std::string(matching.model(side)[matching.model(side)[id].outputs[0]].name);
  };
  Lines lines;
  for (const Group& group : matching.groups) {
    std::array<Lines, 2> names;
    for (const int side : {0, 1}) {
      for (const NodeId id : group.nodes[side]) names[side].push_back(name_of(side, id));
      std::ranges::sort(names[side]);
    }
    lines.push_back(concat(join(names[0], "+"), " = ", join(names[1], "+")));
  }
  for (const int side : {0, 1}) {
    for (const NodeId id : node_ids(matching.model(side))) {
      if (matching.is_free(side, id)) lines.push_back((side == 0 ? "-" : "+") + name_of(side, id));
    }
  }
  std::ranges::sort(lines);
  return lines;
}

Lines matched(const Model& a, const Model& b) {
  return groups_as_text(match_models(a, b, Lowerings::never));
}

// The results are named with the prefix and a count from 1.
void add_chain(TestGraph& graph, const std::string& prefix, const Lines& operators) {
  std::string last = "x";
  for (int count = 0; const std::string& op : operators) {
    const std::string result = concat(prefix, ++count);
    graph.node(op, {last}, {result}).name(result);
    last = result;
  }
  graph.output(last);
}

Model chain_model(const std::string& prefix, const Lines& operators) {
  TestModel m;
  m.input("x");
  add_chain(m, prefix, operators);
  return m.finish();
}

TEST(Match, RenamedNodesKeepTheirPartners) {
  const Lines operators{"Relu", "Relu", "Tanh", "Relu"};
  EXPECT_EQ(matched(chain_model("a", operators), chain_model("b", operators)),
            (Lines{"a1 = b1", "a2 = b2", "a3 = b3", "a4 = b4"}));
}

TEST(Match, AnInsertedNodeIsAddedAndARemovedOneRemoved) {
  const Model shorter = chain_model("a", {"Relu", "Tanh", "Relu"});
  const Model longer = chain_model("b", {"Relu", "Neg", "Tanh", "Relu"});
  EXPECT_EQ(matched(shorter, longer), (Lines{"+b2", "a1 = b1", "a2 = b3", "a3 = b4"}));
  EXPECT_EQ(matched(longer, shorter), (Lines{"-b2", "b1 = a1", "b3 = a2", "b4 = a3"}));
}

TEST(Match, RenumberedNamesDoNotMislead) {
  EXPECT_EQ(matched(chain_model("val_", {"Relu", "Tanh", "Relu", "Tanh"}),
                    chain_model("val_", {"Neg", "Abs", "Relu", "Tanh", "Relu", "Tanh"})),
            (Lines{"+val_1", "+val_2", "val_1 = val_3", "val_2 = val_4", "val_3 = val_5",
                   "val_4 = val_6"}));
}

TEST(Match, AReplacedOperatorIsPairedByPosition) {
  const Model a = chain_model("a", {"Relu", "Neg", "Tanh"});
  const Model b = chain_model("b", {"Relu", "Transpose", "Tanh"});
  const Matching matching = match_models(a, b, Lowerings::never);
  ASSERT_EQ(groups_as_text(matching), (Lines{"a1 = b1", "a2 = b2", "a3 = b3"}));
  EXPECT_EQ(matching.groups[matching.group_of(0, NodeId{0})].found_by, Evidence::structure);
  EXPECT_EQ(matching.groups[matching.group_of(0, NodeId{1})].found_by, Evidence::position);
}

TEST(Match, FileOrderDoesNotMatter) {
  const auto fork = [](const Lines& order, const std::string& left, const std::string& right) {
    TestModel m;
    m.input("x");
    for (const std::string& result : order) m.node("Relu", {"x"}, {result});
    m.node("Sub", {left, right}, {"y"});
    m.output("y");
    return m.finish();
  };
  EXPECT_EQ(matched(fork({"a1", "a2"}, "a1", "a2"), fork({"b1", "b2"}, "b2", "b1")),
            (Lines{"a1 = b2", "a2 = b1", "y = y"}));
}

TEST(Match, OnnxInputsArePairedByNameAndOthersByPosition) {
  const auto with_inputs = [](std::string_view format, const Lines& names) {
    TestModel m(format);
    for (const std::string& name : names) m.input(name);
    return m.finish();
  };
  for (const auto& [format, partner] : {std::pair("onnx", "ids"), std::pair("hlo", "mask")}) {
    const Model a = with_inputs(format, {"ids", "mask"});
    const Model b = with_inputs(format, {"mask", "ids"});
    EXPECT_EQ(b[match_models(a, b, Lowerings::never).inputs[0][0]].name, partner);
  }
}

struct Branch {
  std::string result;
  std::string weight;
  float value = 0;
};

// Two MatMuls of one input, which a commutative Add joins.
Model symmetric_model(const Branch& first, const Branch& second) {
  TestModel m;
  m.input("x");
  for (const Branch& branch : {first, second}) {
    m.weight(branch.weight, "float32[3,3]", std::vector(9, branch.value));
    m.node("MatMul", {"x", branch.weight}, {branch.result});
  }
  m.node("Add", {first.result, second.result}, {"y"});
  m.output("y");
  return m.finish();
}

TEST(Match, SymmetricBranchesAreToldApartByWeightNames) {
  EXPECT_EQ(matched(symmetric_model({"a1", "key.weight"}, {"a2", "query.weight"}),
                    symmetric_model({"b1", "p_query_weight"}, {"b2", "p_key_weight"})),
            (Lines{"a1 = b2", "a2 = b1", "y = y"}));
}

TEST(Match, SymmetricBranchesAreToldApartByContentHashes) {
  const Model a = symmetric_model({"a1", "w1", 1}, {"a2", "w2", 2});
  const Model b = symmetric_model({"b1", "w1", 2}, {"b2", "w2", 1});
  const Matching first = match_models(a, b, Lowerings::never);
  ASSERT_EQ(groups_as_text(first), (Lines{"a1 = b1", "a2 = b2", "y = y"}));
  const Matching second = match_models(a, b, Lowerings::never,
                                       hashes_for_rematch(first, true).value_or(ContentHashes()));
  EXPECT_EQ(groups_as_text(second), (Lines{"a1 = b2", "a2 = b1", "y = y"}));
  EXPECT_FALSE(hashes_for_rematch(second, true));
}

// A linear layer and a Tanh.
Model linear_model(bool is_fused) {
  TestModel m;
  m.input("x");
  m.weight("fc.weight", "float32[8,8]");
  m.weight("fc.bias", "float32[8]");
  if (is_fused) {
    m.node("Gemm", {"x", "fc.weight", "fc.bias"}, {"gemm"});
  } else {
    m.node("MatMul", {"x", "fc.weight"}, {"matmul"});
    m.node("Add", {"matmul", "fc.bias"}, {"add"});
  }
  m.node("Tanh", {is_fused ? "gemm" : "add"}, {"y"});
  m.output("y");
  return m.finish();
}

TEST(Match, AFusionAndASplitAreOneGroup) {
  const Model plain = linear_model(false);
  const Model fused = linear_model(true);
  EXPECT_EQ(matched(plain, fused), (Lines{"add+matmul = gemm", "y = y"}));
  EXPECT_EQ(matched(fused, plain), (Lines{"gemm = add+matmul", "y = y"}));
  EXPECT_EQ(match_models(plain, fused, Lowerings::never).partner_of(0, NodeId{0}), NodeId::none);
}

TEST(Match, AnActivationIsFusedOnlyIfTheOtherNodeShowsIt) {
  const auto convolution = [](std::string_view op, bool has_relu) {
    TestModel m;
    m.input("x");
    m.weight("conv.weight", "float32[8,8,3,3]");
    TestNode conv = m.node(op, {"x", "conv.weight"}, {"c"});
    if (op == "FusedConv")
      conv.domain("com.microsoft").attribute("activation", std::string_view("Relu"));
    if (has_relu) m.node("Relu", {"c"}, {"r"});
    m.node("Flatten", {has_relu ? "r" : "c"}, {"y"});
    m.output("y");
    return m.finish();
  };
  const Model before = convolution("Conv", true);
  EXPECT_EQ(matched(before, convolution("FusedConv", false)), (Lines{"c+r = c", "y = y"}));
  EXPECT_EQ(matched(before, convolution("Conv", false)), (Lines{"-r", "c = c", "y = y"}));
}

TEST(Match, KeptValueNamesSeparateTwoAdjacentFusions) {
  const auto model_of = [](const std::vector<std::pair<std::string, std::string>>& nodes) {
    TestModel m;
    m.input("x");
    std::string last = "x";
    for (const auto& [op, result] : nodes) {
      TestNode node = m.node(op, {last}, {result});
      if (op.starts_with("Fused")) node.domain("custom");
      last = result;
    }
    m.output(last);
    return m.finish();
  };
  const Model plain =
      model_of({{"Neg", "a"}, {"Abs", "middle"}, {"Exp", "b"}, {"Sin", "c"}, {"Cos", "end"}});
  EXPECT_EQ(matched(plain, model_of({{"FusedFirst", "middle"}, {"FusedSecond", "end"}})),
            (Lines{"a+middle = middle", "b+c+end = end"}));
}

TEST(Match, SubgraphsArePairedByRole) {
  const auto branching = [](const std::string& prefix, const Lines& roles) {
    TestModel m;
    m.input("x");
    const NodeId branch = m.node("If", {"x"}, {"y"});
    for (const std::string& role : roles) {
      add_chain(m.subgraph(branch, role + "_branch", Graph::Role::branch),
                concat(prefix, '_', role), {"Relu"});
    }
    m.output("y");
    return m.finish();
  };
  const Model a = branching("a", {"then", "else"});
  const Model b = branching("b", {"else", "then"});
  const Matching matching = match_models(a, b, Lowerings::never);
  EXPECT_EQ(groups_as_text(matching), (Lines{"a_else1 = b_else1", "a_then1 = b_then1", "y = y"}));
  ASSERT_EQ(matching.graphs.size(), 3U);
  for (const auto& [first, second] : matching.graphs) EXPECT_EQ(a[first].name, b[second].name);
}

TEST(Match, AnEntryGraphThatOneModelLacksHasNoPartner) {
  TestModel m;
  m.input("x");
  add_chain(m, "b", {"Relu"});
  TestGraph& extra = m.graph("extra", Graph::Role::entry);
  extra.input("x");
  add_chain(extra, "e", {"Relu"});
  const GraphId extra_id = extra.id();
  const Model a = chain_model("a", {"Relu"});
  const Model b = m.finish();
  const Matching matching = match_models(a, b, Lowerings::never);
  EXPECT_EQ(groups_as_text(matching), (Lines{"+e1", "a1 = b1"}));
  EXPECT_EQ(matching.graphs.back(), (GraphPair{GraphId::none, extra_id}));
}

}  // namespace
}  // namespace irlens::matching
