#include "base/glob.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

#ifndef _WIN32
#include <fnmatch.h>

TEST(Glob, AgreesWithFnmatch) {
  std::mt19937 chance(1);
  const auto some_of = [&](const std::vector<std::string>& pieces) {
    std::string text;
    for (auto count = chance() % 6; count > 0; --count) text += pieces[chance() % pieces.size()];
    return text;
  };
  int matches = 0;
  for (int i = 0; i < 100'000; ++i) {
    const std::string pattern = some_of({"*", "*", "?", "a", "b", "1", "]", "\\*", "\\[", "[a-c]",
                                         "[!a]", "[^]1]", "[]]", "[a-]", "[[:digit:]*]"});
    const std::string text = some_of({"a", "b", "1", "*", "]", "[", "-"});
    const bool expected = fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
    ASSERT_EQ(irlens::matches_glob(pattern, text), expected) << pattern << " on " << text;
    matches += expected ? 1 : 0;
  }
  EXPECT_GT(matches, 5000);
}
#endif

TEST(Glob, ABracketThatIsNotClosedIsText) { EXPECT_TRUE(irlens::matches_glob("*[1", "x[1")); }
