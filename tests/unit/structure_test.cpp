#include <gtest/gtest.h>

#include "analysis/structure/bindings.h"
#include "analysis/structure/effective_scopes.h"
#include "analysis/structure/shape_arithmetic.h"
#include "analysis/structure/value_text.h"
#include "test_model.h"

namespace irlens {
namespace {

TEST(EffectiveScopes, ComeFromUsersAndElseFromProducers) {
  TestModel m;
  m.input("x");
  const NodeId cast = m.node("Cast", {"x"}, {"a"});
  const NodeId conv = m.node("Conv", {"a"}, {"b"}).scope("block.conv");
  m.node("Relu", {"a"}, {"c"}).scope("block.relu");
  m.node("Gemm", {"b", "c"}, {"d"}).scope("head.fc");
  const NodeId last = m.node("Softmax", {"d"}, {"y"});
  const Model model = m.finish();
  const std::vector<ScopeId> scopes = effective_scopes(model);
  EXPECT_EQ(model[scopes[row(cast)]].path, "block");
  // `head.fc` is a single operator, so it did not make the softmax.
  EXPECT_EQ(model[scopes[row(last)]].path, "head");
  EXPECT_TRUE(is_guessed(model, scopes, cast));
  EXPECT_FALSE(is_guessed(model, scopes, conv));
}

TEST(ShapeArithmetic, EndsWhereDataIsRead) {
  TestModel m;
  m.input("x", "float32[N,4]");
  m.weight<std::int64_t>("zero", "int64[1]", {0});
  m.node("Shape", {"x"}, {"shape"});
  m.node("Gather", {"shape", "zero"}, {"n"});
  m.node("ConstantOfShape", {"n"}, {"zeros"}).type("float32[N]");
  m.node("Reshape", {"x", "n"}, {"y"});
  EXPECT_EQ(shape_arithmetic(m.finish()), (std::vector{true, true, false, false}));
}

TEST(ShapeArithmetic, IsEmptyWithoutAny) {
  TestModel m;
  m.input("x");
  m.node("Relu", {"x"}, {"y"});
  EXPECT_TRUE(shape_arithmetic(m.finish()).empty());
}

TEST(Bindings, TakeTheCallsArgumentAndElseTheDefault) {
  TestModel m;
  const GraphId function = m.graph("scale", Graph::Role::function).id();
  m.builder.extend(m.builder[function].attributes, "alpha", 1);
  const NodeId plain = m.node("scale", {}, {});
  const NodeId given = m.node("scale", {}, {}).attribute("alpha", 2);
  const NodeId again = m.node("scale", {}, {}).attribute("alpha", 1);
  const Model model = m.finish();
  const auto inside = [&](NodeId call) { return Bindings().enter(model, model[call], function); };
  EXPECT_EQ(value_text(model, inside(plain).resolve(Reference{"alpha"}), {}), "1");
  EXPECT_EQ(value_text(model, inside(given).resolve(Reference{"alpha"}), {}), "2");
  EXPECT_EQ(value_text(model, inside(given).resolve(Reference{"beta"}), {}), "@beta");

  ShownBodies shown;
  EXPECT_EQ(shown.earlier_call(model, plain, function, inside(plain)), std::nullopt);
  EXPECT_EQ(shown.earlier_call(model, given, function, inside(given)), std::nullopt);
  EXPECT_EQ(shown.earlier_call(model, again, function, inside(again)), plain);
}

TEST(ValueText, IsOneLineInEachStyle) {
  TestModel m;
  const TensorId matrix = m.weight<std::int64_t>("m", "int64[2,2]", {0, 1, 2, INT64_MAX});
  const TensorId absent = m.weight("a", "float32[3]");
  const Model model = m.finish();
  const AttributeValue items[] = {1, 0.1F, std::string_view("a\nb")};
  EXPECT_EQ(value_text(model, List{items}, {}), R"([1, 0.1, "a\nb"])");
  EXPECT_EQ(value_text(model, List{items}, {.max_items = 1}), "[1, ... 2 more]");
  EXPECT_EQ(value_text(model, matrix, {}), "int64[2,2] [[0, 1], [2, 9223372036854775807]]");
  EXPECT_EQ(value_text(model, matrix, kCompactValue), "i64[2,2] [[0,1],[2,max]]");
  EXPECT_EQ(value_text(model, absent, {}), "float32[3]");
}

}  // namespace
}  // namespace irlens
