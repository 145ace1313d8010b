#include "model/size.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

#include "model/symbol_table.h"

namespace irlens {
namespace {

class SizeTest : public testing::Test {
 protected:
  Size parsed(std::string_view text) {
    return parse_size(text, [&](std::string_view name) { return table.symbol(name); });
  }
  std::string simplified(std::string_view text) { return to_string(parsed(text)); }

  SymbolTable table;
};

TEST_F(SizeTest, EqualExpressionsHaveOneForm) {
  EXPECT_EQ(simplified("sequence + past"), "past + sequence");
  EXPECT_EQ(simplified("(height - 1) // 2 + 1"), "(height + 1) // 2");
  EXPECT_EQ(simplified("((h + 1) // 2 + 1) // 2"), "(h + 3) // 4");
  EXPECT_EQ(simplified("(6*a*b + 3*b) // (3*b)"), "2*a + 1");
  EXPECT_EQ(simplified("(a*a - b*b) // (a + b)"), "a - b");
  EXPECT_EQ(simplified("h + (7 - h % 7) % 7"), "7*((h + 6) // 7)");
  EXPECT_EQ(simplified("max(min(s, 512), s)"), "s");
  EXPECT_EQ(simplified("min(n // 2, n)"), "n // 2");
  EXPECT_EQ(simplified("max(a*b, b)"), "a*b");
  EXPECT_EQ(simplified("min(min(x, 512), 256)"), "min(x, 256)");
}

TEST_F(SizeTest, ReadsWhatSympyWrites) {
  EXPECT_EQ(simplified("floor(h/2 - 1/2) + 1"), "(h + 1) // 2");
  EXPECT_EQ(simplified("Max(1, ceiling(n/4))"), "(n + 3) // 4");
  EXPECT_EQ(simplified("s0**2"), "s0*s0");
  for (const char* text : {"", "a b", "(a", "f(a)", "1.5", "a // 0", "<=8"})
    EXPECT_FALSE(parsed(text).is_known()) << text;
}

TEST_F(SizeTest, IsUnknownPastItsLimits) {
  EXPECT_FALSE((Size(INT64_MAX) + 1).is_known());
  EXPECT_FALSE((table.symbol("a") * INT64_MAX * 2).is_known());
  EXPECT_FALSE(parsed(std::string(1000, '(') + "a" + std::string(1000, ')')).is_known());
  Size sum = 0;
  for (std::size_t i = 0; i < kMaxExpressionSize; ++i)
    sum = sum + table.symbol("s" + std::to_string(i));
  EXPECT_FALSE(sum.is_known());
}

TEST_F(SizeTest, AssumptionsCanBeUndone) {
  const Size n = table.symbol("n");
  const std::size_t before = table.assumption_count();
  const Size truncated = trunc_div(n - 6, 2);
  table.assume_at_least(floor_div(n, 4) - 1, 1);
  EXPECT_EQ(to_string(refined(truncated)), "n // 2 - 3");
  EXPECT_TRUE(is_at_least(n, 8));
  EXPECT_FALSE(is_at_least(n, 9));
  table.forget_since(before);
  EXPECT_FALSE(is_at_least(n, 2));
}

constexpr std::size_t kPoints = 12;

// An expression, and its values at some points by plain arithmetic.
struct Sampled {
  Size size;
  std::array<std::int64_t, kPoints> values{};
};

std::int64_t floored(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(std::floor(static_cast<double>(a) / static_cast<double>(b)));
}

// Empty for a division by 0, and where the numbers get large.
std::optional<Sampled> combined(std::size_t operation, const Sampled& a, const Sampled& b) {
  const Size& x = a.size;
  const Size& y = b.size;
  Sampled result{std::array{x + y, x - y, x * y, min(x, y), max(x, y), floor_div(x, y),
                            floor_mod(x, y), trunc_div(x, y)}[operation]};
  for (std::size_t i = 0; i < kPoints; ++i) {
    const std::int64_t p = a.values[i];
    const std::int64_t q = b.values[i];
    if (q == 0 || std::abs(p * q) > 1'000'000) return std::nullopt;
    result.values[i] = std::array{
        p + q, p - q, p * q, std::min(p, q), std::max(p, q), floored(p, q), p - q * floored(p, q),
        p / q}[operation];
  }
  return result.size.is_known() ? std::optional(result) : std::nullopt;
}

TEST_F(SizeTest, AgreesWithPlainArithmeticOnRandomExpressions) {
  std::mt19937 random(1);
  std::vector<Sampled> leaves{{table.symbol("a")}, {table.symbol("b")}};
  for (std::size_t i = 0; i < kPoints; ++i) {
    for (Sampled& symbol : leaves)
      symbol.values[i] = 1 + static_cast<std::int64_t>(random() % (1 + i * i));
  }
  for (const int number : {-3, 1, 2, 4, 7})
    leaves.emplace_back(Sampled{number}).values.fill(number);

  int proofs = 0;
  for (int round = 0; round < 150; ++round) {
    std::vector<Sampled> pool = leaves;
    for (int step = 0; step < 12; ++step) {
      const Sampled a = pool[pool.size() - 1 - random() % 3];
      const Sampled b = pool[random() % pool.size()];
      const std::optional<Sampled> made = combined(random() % 8, step == 0 ? leaves[0] : a, b);
      if (!made) continue;
      const std::string text = to_string(made->size);
      const bool is_proved = is_at_least(made->size, a.size);
      proofs += static_cast<int>(is_proved);
      for (std::size_t i = 0; i < kPoints; ++i) {
        const auto at_point = [&](std::string_view name) {
          return Size(leaves[name == "a" ? 0 : 1].values[i]);
        };
        ASSERT_EQ(parse_size(text, at_point).number(), made->values[i]) << text;
        ASSERT_TRUE(!is_proved || made->values[i] >= a.values[i])
            << text << " >= " << to_string(a.size);
      }
      pool.push_back(*made);
    }
  }
  EXPECT_GT(proofs, 200);
}

}  // namespace
}  // namespace irlens
