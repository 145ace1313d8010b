#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "analysis/weights/deviation.h"
#include "analysis/weights/selected_weights.h"
#include "analysis/weights/weight_copies.h"
#include "analysis/weights/weight_owners.h"
#include "analysis/weights/weight_summary.h"
#include "test_model.h"

namespace irlens {
namespace {

std::vector<float> counting(std::size_t count, float first = 0) {
  std::vector<float> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

// 1,300 numbers are two vectorized blocks and a rest. Consecutive numbers have the variance
// (n * n - 1) / 12, whatever their mean.
TEST(Moments, KeepTheDeviationUnderALargeMean) {
  Moments moments;
  moments.add(std::span<const float>(counting(1300, 1e6F)));
  EXPECT_EQ(moments.finite, 1300U);
  EXPECT_EQ(moments.least, 1e6);
  EXPECT_EQ(moments.most, 1e6 + 1299);
  EXPECT_NEAR(moments.mean, 1e6 + 649.5, 1e-3);
  EXPECT_NEAR(moments.deviation(), std::sqrt((1300.0 * 1300 - 1) / 12), 1e-3);
}

TEST(Moments, ReadBytesWithOrWithoutASign) {
  const std::string_view bytes("\xff\x00\x04", 3);
  Moments with;
  Moments without;
  with.add_bytes(bytes, true);
  without.add_bytes(bytes, false);
  EXPECT_EQ(std::tuple(with.least, with.most, with.mean, with.zeros), std::tuple(-1, 4, 1, 1U));
  EXPECT_EQ(std::pair(without.least, without.most), std::pair(0.0, 255.0));
}

TEST(WeightSummary, SetsAsideWhatIsNotFiniteAndSaysWhatIsUnread) {
  TestModel m;
  const TensorId tensors[] = {m.weight<float>("w", "float32[5]", {0, 2, 4, NAN, INFINITY}),
                              m.weight("absent", "float32[5]")};
  const std::vector<WeightSummary> summaries = summarize(m.finish(), tensors);
  EXPECT_EQ(summaries[0].not_finite, 2U);
  EXPECT_EQ(summaries[0].zeros, 1U);
  EXPECT_EQ(summaries[0].mean, 2);
  EXPECT_EQ(summaries[0].unread, "");
  EXPECT_EQ(summaries[1].unread, "it has no data");
}

TEST(Deviation, IsTheLargestAndTheRelativeDistance) {
  TestModel m;
  const TensorId a = m.weight<float>("a", "float32[2]", {3, 4});
  const TensorId b = m.weight<float>("b", "float32[2]", {3, 5});
  const Model model = m.finish();
  const Deviation found = deviation({&model, a}, {&model, b});
  EXPECT_EQ(found.largest, 1);
  EXPECT_DOUBLE_EQ(found.relative, 1.0 / 5);
  EXPECT_EQ(found.differing, 1U);
  EXPECT_EQ(found.elements, 2U);
}

TEST(Deviation, SeesThroughQuantizationAndTransposition) {
  TestModel m;
  const TensorId plain = m.weight<float>("a", "float32[2,3]", {0, 0.5, 1, 1.5, 2, 2.5});
  const TensorId stored = m.weight<std::int8_t>("b", "int8[3,2]", {10, 13, 11, 14, 12, 15});
  const Model model = m.finish();
  const auto differing = [&](bool is_transposed) {
    return deviation({&model, plain},
                     {&model, stored, {.scale = 0.5, .zero_point = 10}, is_transposed})
        .differing;
  };
  EXPECT_EQ(differing(true), 0U);
  EXPECT_EQ(differing(false), 4U);
}

TEST(Deviation, TellsLargeIntegersApart) {
  TestModel m;
  const TensorId a = m.weight<std::int64_t>("a", "int64[1]", {INT64_MAX});
  const TensorId b = m.weight<std::int64_t>("b", "int64[1]", {INT64_MAX - 1});
  const Model model = m.finish();
  EXPECT_EQ(deviation({&model, a}, {&model, b}).largest, 1);
}

TEST(WeightCopies, AreEqualOrTransposedAndNotConstant) {
  std::vector<float> transposed(64);
  for (std::size_t i = 0; i < 64; ++i) transposed[(i % 16 * 4) + (i / 16)] = static_cast<float>(i);
  std::vector<float> changed = counting(64);
  changed[1] = -1;  // No sample is taken here.
  TestModel m;
  const TensorId tensors[] = {m.weight("first", "float32[4,16]", counting(64)),
                              m.weight("same", "float32[4,16]", counting(64)),
                              m.weight("transposed", "float32[16,4]", transposed),
                              m.weight("changed", "float32[4,16]", changed),
                              m.weight("zeros", "float32[4,16]", std::vector<float>(64)),
                              m.weight("more_zeros", "float32[4,16]", std::vector<float>(64))};
  EXPECT_EQ(find_copies(m.finish(), tensors),
            (std::vector{false, true, true, false, false, false}));
}

TEST(WeightOwners, AreTheNodesThatComputeWithThem) {
  TestModel m;
  m.input("x");
  m.weight("w", "int8[4,4]");
  m.weight("scale", "float32[]");
  m.weight("only_transposed", "float32[4,4]");
  m.weight("unused", "float32[4]");
  const NodeId nodes[] = {m.node("DequantizeLinear", {"w", "scale"}, {"real"}),
                          m.node("MatMul", {"x", "real"}, {"y"}),
                          m.node("Transpose", {"only_transposed"}, {"z"})};
  const Model model = m.finish();
  EXPECT_EQ(weight_owners(model, Operators(model), nodes),
            (std::vector{nodes[1], nodes[1], nodes[2], NodeId::none}));
}

TEST(SelectedWeights, FollowAliasesAndHoldUnusedOnesOnlyWithoutASelection) {
  TestModel m;
  m.weight("w", "float32[4]");
  m.weight("unused", "float32[4]");
  m.node("Identity", {"w"}, {"renamed"}).kind(Node::Kind::alias);
  m.node("Relu", {"renamed"}, {"y"});
  const Model model = m.finish();
  EXPECT_EQ(selected_weights(model, {model, {.nodes = {"y"}}}), std::vector{m.value("w")});
  EXPECT_EQ(selected_weights(model, {}), (std::vector{m.value("w"), m.value("unused")}));
}

}  // namespace
}  // namespace irlens
