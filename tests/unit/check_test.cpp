#include "irlens/check.h"

#include <gtest/gtest.h>

#include "test_model.h"

namespace irlens {
namespace {

// The first node reads the result of the second.
Outcome outcome_out_of_order(std::string_view format) {
  TestModel m(format);
  m.input("x");
  const NodeId early = m.node("Neg", {"x"}, {"y"});
  m.node("Relu", {"x"}, {"a"});
  m.builder[early].inputs = m.builder.copy_one(Operand{m.value("a")});
  m.output("y");
  return check(m.finish()).outcome;
}

TEST(Check, RequiresFileOrderOnlyWhereTheFormatDoes) {
  EXPECT_EQ(outcome_out_of_order("onnx"), Outcome::failed);
  EXPECT_EQ(outcome_out_of_order("hlo"), Outcome::passed);
  EXPECT_EQ(outcome_out_of_order("a format without traits"), Outcome::passed);
}

TEST(Check, PassesAWeightBudgetOnlyIfAllWeightsAreMarked) {
  const auto outcome = [](std::string_view format) {
    return check(TestModel(format).finish(), {.expect_text = "[budget]\nweights = 1"}).outcome;
  };
  EXPECT_EQ(outcome("onnx"), Outcome::passed);
  EXPECT_EQ(outcome("hlo"), Outcome::unanswered);
  EXPECT_EQ(outcome("fx"), Outcome::unanswered);
}

}  // namespace
}  // namespace irlens
