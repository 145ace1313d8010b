#include "model/series.h"

#include <gtest/gtest.h>

#include <cmath>

namespace irlens {
namespace {

constexpr Figure kUnknown{.is_partial = true};

Figure folded(Fold fold, std::initializer_list<Figure> figures) {
  Figure result;
  for (const Figure& figure : figures) result.add(figure, fold);
  return result;
}

TEST(Series, FoldsBySumMaximumOrMinimum) {
  EXPECT_EQ(folded(Fold::sum, {{-2}, {}, {-3}}).number, -5);
  EXPECT_EQ(folded(Fold::max, {{-2}, {}, {-3}}).number, -2);
  EXPECT_EQ(folded(Fold::min, {{2}, {}, {3}}).number, 2);
  EXPECT_FALSE(folded(Fold::sum, {{1}, {}}).is_partial);
  EXPECT_TRUE(folded(Fold::sum, {{}, {}}).is_empty());
}

TEST(Series, UnknownIsNeverZero) {
  const Series sum{.unit = "MACs"};
  EXPECT_EQ(sum.text(Figure{}), "");
  EXPECT_EQ(sum.text(Figure{0}), "0");
  EXPECT_EQ(sum.text(folded(Fold::sum, {kUnknown, {}})), "?");
  EXPECT_EQ(sum.text(folded(Fold::sum, {kUnknown, {0}})), "?");
  EXPECT_EQ(sum.text(folded(Fold::sum, {{12}, kUnknown})), "12 + ?");
  EXPECT_EQ(Series{.fold = Fold::max}.text(folded(Fold::max, {{12}, kUnknown})), "12 or more");
  EXPECT_EQ(Series{.fold = Fold::min}.text(folded(Fold::min, {{12}, kUnknown})), "12 or less");
}

TEST(Series, NoFoldHidesANaN) {
  for (const Fold fold : {Fold::sum, Fold::max, Fold::min}) {
    EXPECT_TRUE(std::isnan(folded(fold, {{NAN}, {1}}).number.value_or(0)));
    EXPECT_TRUE(std::isnan(folded(fold, {{1}, {NAN}}).number.value_or(0)));
  }
}

TEST(Series, WritesNumbersInItsUnit) {
  EXPECT_EQ(Series{.unit = "ms"}.text(0.06142), "0.0614 ms");
  EXPECT_EQ(Series{.unit = "bytes"}.text(1536.0), "1.50 KiB");
  EXPECT_EQ(Series{.unit = "bytes"}.text(-8.0), "-8 bytes");
  EXPECT_EQ(Series{.unit = "MACs"}.text(4.09e9), "4.09 G");
  EXPECT_EQ(Series{.unit = "cycles"}.text(1234567.0), "1,234,567 cycles");
  EXPECT_EQ(Series{}.text(0.000012345678), "1.235e-05");
}

}  // namespace
}  // namespace irlens
