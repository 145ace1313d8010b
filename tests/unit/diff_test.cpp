#include "irlens/diff.h"

#include <gtest/gtest.h>

#include <functional>
#include <stdexcept>

#include "diff/facts.h"
#include "diff/series_changes.h"
#include "diff/shareable_diff.h"
#include "diff/wording.h"
#include "irlens/error.h"
#include "model/metadata_keys.h"
#include "test_model.h"

namespace irlens::diffing {
namespace {

using Lines = std::vector<std::string>;
using Kind = Difference::Kind;

// One node between an input and an output.
Model one_node(std::string_view op, const std::function<void(TestModel&, TestNode)>& set_up = {},
               std::string_view type = "float32[2,3,4]") {
  TestModel m;
  m.input("x", type);
  const TestNode node = m.node(op, {"x"}, {"y"});
  if (set_up) set_up(m, node);
  m.output("y");
  return m.finish();
}

Model with_attribute(std::string_view name, const AttributeValue& value,
                     std::string_view op = "Custom") {
  return one_node(op, [&](TestModel&, TestNode node) { node.attribute(name, value); });
}

// The only difference of the only pair that has any.
const Difference& only_difference(const Diff& found) {
  const Difference* only = nullptr;
  for (const Pair& pair : found.graphs[0].pairs) {
    for (const Difference& difference : pair.differences) {
      if (only != nullptr)
        throw std::logic_error("several differences:\n" + diff_text(found, true));
      only = &difference;
    }
  }
  if (only == nullptr) throw std::logic_error("no difference:\n" + diff_text(found, true));
  return *only;
}

TEST(TypedDifferences, AnAttributeKeepsItsValues) {
  const Model a = with_attribute("level", std::int64_t{1});
  const Model b = with_attribute("level", 0.5F);
  const Diff found = diff(a, b);
  const Difference& difference = only_difference(found);
  const Facts& facts = facts_of(difference);
  EXPECT_EQ(facts.subject, Subject::attribute("level"));
  EXPECT_EQ(*facts.state<AttributeValue>(0)->as<std::int64_t>(), 1);
  EXPECT_EQ(*facts.state<AttributeValue>(1)->as<float>(), 0.5F);
  EXPECT_EQ(Lines({difference.name, difference.a, difference.b}), Lines({"level", "1", "0.5"}));
}

TEST(TypedDifferences, ALongListIsToldByItsItemAndAShortOneWhole) {
  std::vector<AttributeValue> before(9, std::int64_t{0});
  std::vector<AttributeValue> after = before;
  after[1] = std::int64_t{7};
  const Model a = with_attribute("table", List{before});
  const Model b = with_attribute("table", List{after});
  EXPECT_EQ(facts_of(only_difference(diff(a, b))).subject,
            Subject::attribute("table").at(std::size_t{1}));
  const Model c = with_attribute("table", List{std::span(before).first(2)});
  const Model d = with_attribute("table", List{std::span(after).first(2)});
  EXPECT_EQ(to_string(only_difference(diff(c, d))), "table [0, 0] → [0, 7]");
}

TEST(TypedDifferences, NumbersAreComparedByValue) {
  const auto text = [](const AttributeValue& x, const AttributeValue& y) {
    return summary_lines(diff(with_attribute("n", x), with_attribute("n", y)), false);
  };
  const auto is_same = [](const AttributeValue& x, const AttributeValue& y) {
    const Model a = with_attribute("n", x);
    const Model b = with_attribute("n", y);
    return diff(a, b).is_same();
  };
  EXPECT_TRUE(is_same(0.1F, 0.1));
  EXPECT_TRUE(is_same(Verbatim{"3"}, std::int64_t{3}));
  EXPECT_FALSE(is_same(0.1F, 0.1000000001));
  EXPECT_FALSE(is_same(0.0, -0.0));
  EXPECT_EQ(text(std::int64_t{2}, 2.0), Lines{"Custom: n 2 → 2.0 (#0)"});
}

// Each of these names or values resembles the text of another category.
TEST(TypedDifferences, TextDoesNotDecideTheCategory) {
  const Model a = with_attribute("quantization_mode", std::string_view("a"));
  const Model b = with_attribute("quantization_mode", std::string_view("b"));
  EXPECT_EQ(category_of(facts_of(only_difference(diff(a, b)))), Category::exact);

  const auto adding = [](bool is_weight) {
    TestModel m;
    m.input("x", "float32[1]");
    m.input("#1", "float32[1]");
    m.weight<float>("w", "float32[1]", {1});
    m.node("Sub", {"x", is_weight ? "w" : "#1"}, {"y"});
    m.output("y");
    return m.finish();
  };
  const Model c = adding(false);
  const Model d = adding(true);
  EXPECT_EQ(summary_lines(diff(c, d), false), Lines{"Sub: operand 1 #1 → float32[1] [1] (#0)"});
}

TEST(TypedDifferences, ChangesOfElementTypeShareALineWhateverTheShapes) {
  const auto casts = [](const std::string& element) {
    TestModel m;
    m.input("x", "int64[2]");
    m.input("z", "int64[5]");
    m.node("Custom", {"x"}, {"u"}).type(element + "[2]");
    m.node("Custom", {"z"}, {"v"}).type(element + "[5]");
    m.node("Join", {"u", "v"}, {"y"});
    m.output("y");
    return m.finish();
  };
  const Model a = casts("float32");
  const Model b = casts("float16");
  const Diff found = diff(a, b);
  const Facts& facts = facts_of(found.graphs[0].pairs[1].differences.at(0));
  EXPECT_EQ(category_of(facts), Category::element_type);
  EXPECT_EQ(facts.state<Type>(1)->element, ElementType::float16);
  EXPECT_EQ(summary_lines(found, false), Lines{"2× Custom: type float32 → float16"});
}

Model product(float last_weight, std::string_view rows = "2") {
  TestModel m;
  m.input("x", concat("float32[", rows, ",3]"));
  m.weight<float>("w", "float32[3,2]", {1, 2, 3, 4, 5, last_weight});
  m.node("MatMul", {"x", "w"}, {"y"}).type(concat("float32[", rows, ",2]"));
  m.output("y");
  return m.finish();
}

TEST(TypedDifferences, AWeightHasItsOperandAndItsError) {
  const Model a = product(6);
  const Model b = product(6.5);
  const Diff found = diff(a, b);
  const Facts& facts = facts_of(only_difference(found));
  EXPECT_EQ(facts.kind, Kind::weight);
  EXPECT_EQ(facts.subject.part, Part::operand({}, 1));
  EXPECT_EQ(facts.deviation.value_or(Deviation()).differing, 1U);
  EXPECT_EQ(only_difference(found).largest, 0.5);
}

TEST(TypedDifferences, SharingWithholdsValuesThatTheFilterRemoves) {
  const auto shared_text = [](const Model& a, const Model& b, share::Keep keep) {
    share::Filter filter(keep);
    const Model first = filter.model(a);
    return to_string(only_difference(shareable_diff(diff(a, b), first, filter).diff));
  };
  const Model a = with_attribute("offset", 0.25F);
  const Model b = with_attribute("offset", 0.75F);
  EXPECT_EQ(shared_text(a, b, share::Keep::few_numbers), "offset 0.25 → 0.75");
  EXPECT_EQ(shared_text(a, b, share::Keep::structure), "offset <left out> → <left out>");
  EXPECT_EQ(shared_text(product(6), product(7), share::Keep::structure),
            "operand 1 <left out> → <left out>");
}

TEST(TypedDifferences, ACallersOwnDifferenceIsTold) {
  const Model a = one_node("Relu");
  Diff found = diff(a, a);
  found.graphs[0].pairs[0].change = Pair::Change::changed;
  found.graphs[0].pairs[0].differences.push_back({Kind::attribute, "note", "old", "new"});
  EXPECT_TRUE(diff_text(found).ends_with("\n\nRelu: note old → new (#0)\n"));
}

TEST(Equivalences, AnAxisMayBeCountedFromEitherEnd) {
  const auto softmax = [](std::int64_t axis) { return with_attribute("axis", axis, "Softmax"); };
  EXPECT_TRUE(diff(softmax(-1), softmax(2)).is_same());
  EXPECT_FALSE(diff(softmax(-1), softmax(1)).is_same());
  EXPECT_FALSE(
      diff(with_attribute("axis", std::int64_t{-1}), with_attribute("axis", std::int64_t{2}))
          .is_same());
  const auto unranked = [](std::int64_t axis) {
    return one_node(
        "Softmax", [&](TestModel&, TestNode node) { node.attribute("axis", axis); }, "float32");
  };
  EXPECT_FALSE(diff(unranked(-1), unranked(2)).is_same());
}

TEST(Equivalences, SwappedOperandsCountWhereStridesAreRead) {
  const auto sum = [](const TestGraph::Names& operands, std::string_view last) {
    TestModel m("pt2");
    m.input("x", "float32[2,2]");
    m.node("aten.t.default", {"x"}, {"t"});
    m.node("aten.add.Tensor", operands, {"sum"});
    m.node("aten.relu.default", {"sum"}, {"relu"});
    m.node(last, {"relu"}, {"y"});
    m.output("y");
    return m.finish();
  };
  const auto is_same = [&](std::string_view last) {
    return diff(sum({"x", "t"}, last), sum({"t", "x"}, last)).is_same();
  };
  EXPECT_TRUE(is_same("aten.neg.default"));
  EXPECT_FALSE(is_same("aten.as_strided.default"));
}

TEST(SeriesChanges, TotalsAndNodes) {
  const Model a = product(6, "2");
  const Model b = product(6, "5");
  const Diff found = diff(a, b, {.series = {"macs"}});
  const SeriesChange change = series_change(found, *found.series.at(0));
  EXPECT_EQ(change.totals[0].number, 2 * 3 * 2);
  EXPECT_EQ(change.totals[1].number, 5 * 3 * 2);
  EXPECT_EQ(summary_lines(found, false).back(), "    12 → 30  #0 MatMul");
  EXPECT_EQ(
      summary_lines(diff(product(6, "100000"), product(6, "100001"), {.series = {"macs"}}), false)
          .back(),
      "    600 k → 600 k (+6)  #0 MatMul");
  EXPECT_TRUE(diff(a, b).series.empty());
  EXPECT_THROW(diff(a, b, {.series = {"mac"}}), Error);
}

TEST(SeriesChanges, UnknownIsNeitherZeroNorTheSame) {
  const Model a = product(6, "N");
  const Diff found = diff(a, a, {.series = {"macs"}});
  EXPECT_TRUE(found.is_same());
  EXPECT_EQ(diff_text(found),
            "the same\nmacs ? → ?:\n"
            "    not known for 1 node; see --nodes\n");
  EXPECT_NE(diff_json(found).find(R"("total":[null,null])"), std::string::npos);
}

TEST(SeriesChanges, RemovedNodesAreRankedToo) {
  const auto timed = [](bool has_relu, double milliseconds) {
    TestModel m;
    m.input("x", "float32[2]");
    m.node("Sin", {"x"}, {"s"}).metadata(keys::kTime, milliseconds);
    if (has_relu) m.node("Relu", {"s"}, {"r"}).metadata(keys::kTime, 3.0);
    m.node("Neg", {has_relu ? "r" : "s"}, {"y"}).metadata(keys::kTime, 1.0);
    m.output("y");
    return m.finish();
  };
  EXPECT_EQ(
      diff_text(diff(timed(true, 1), timed(false, 2))),
      "Operators  3 → 2\nWeights    0 B → 0 B\nTypes      float32 → float32\nMACs       0 → 0\n\n"
      "Relu removed (#1)\n"
      "time 5.0000 ms → 3.0000 ms:\n"
      "    3.0000 ms → none  #1 Relu, removed\n"
      "    1.0000 ms → 2.0000 ms  #0 Sin\n");
}

}  // namespace
}  // namespace irlens::diffing
