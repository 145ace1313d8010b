#include <gtest/gtest.h>

#include "analysis/memory/lifetimes.h"
#include "test_model.h"

namespace irlens {
namespace {

using Bytes = std::vector<std::uint64_t>;

Bytes live_bytes(TestModel& m) { return largest_lifetimes(m.finish()).live_bytes; }

TEST(Memory, AnInPlaceOperatorTakesNothing) {
  TestModel m("pt2");
  m.input("x", "float32[100]");
  m.node("aten.sin.default", {"x"}, {"a"}).type("float32[100]");
  m.node("aten.relu_.default", {"a"}, {"b"}).type("float32[100]");
  m.output("b");
  EXPECT_EQ(live_bytes(m), (Bytes{800, 400}));
}

TEST(Memory, ASliceKeepsItsBaseUnlessItMayBeCopied) {
  for (const auto& [op, last] :
       {std::pair("aten.alias.default", 440U), std::pair("aten.contiguous.default", 80U)}) {
    TestModel m("pt2");
    m.input("x", "float32[100]");
    m.node("aten.slice.Tensor", {"x"}, {"part"}).type("float32[10]");
    m.node(op, {"part"}, {"same"}).type("float32[10]");
    m.node("aten.sin.default", {"same"}, {"y"}).type("float32[10]");
    m.output("y");
    EXPECT_EQ(live_bytes(m), (Bytes{400, 400, last})) << op;
  }
}

TEST(Memory, AWeightThatIsWrittenThroughAViewIsAState) {
  TestModel m("pt2");
  m.input("x", "float32[10]");
  m.weight("cache", "float32[100]");
  m.node("aten.slice.Tensor", {"cache"}, {"row"}).type("float32[10]");
  m.node("aten.copy_.default", {"row", "x"}, {"new"}).type("float32[10]");
  m.node("aten.sum.default", {"cache"}, {"y"}).type("float32[]");
  m.output("y");
  EXPECT_EQ(live_bytes(m), (Bytes{440, 440, 404}));
}

TEST(Memory, AConversionIsACopy) {
  TestModel m("pt2");
  m.input("x", "float32[100]");
  m.node("aten.to.dtype", {"x"}, {"same"}).type("float32[100]");
  m.node("aten.to.dtype", {"same"}, {"y"}).type("float16[100]");
  m.output("y");
  EXPECT_EQ(live_bytes(m), (Bytes{400, 600}));
}

TEST(Memory, XlaReusesADyingOperandButNoParameter) {
  TestModel m("hlo");
  m.input("x", "float32[100]");
  m.node("sine", {"x"}, {"a"}).type("float32[100]");
  m.node("negate", {"a"}, {"b"}).type("float32[100]");
  m.node("reverse", {"b"}, {"y"}).type("float32[100]");
  m.output("y");
  EXPECT_EQ(live_bytes(m), (Bytes{800, 800, 1200}));
}

}  // namespace
}  // namespace irlens
