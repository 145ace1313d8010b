#include "base/suggest.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "base/strings.h"
#include "base/unicode.h"

namespace irlens {
namespace {

constexpr std::size_t kLongestCompared = 200;
constexpr std::size_t kSuggestions = 3;

// The fewest edits that make `name` some part of `candidate`.
std::size_t edits_to_part(std::string_view name, std::string_view candidate) {
  std::vector<std::size_t> row(name.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::size_t fewest = name.size();
  for (const char c : candidate) {
    std::size_t diagonal = 0;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replace = diagonal + (name[i - 1] == c ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replace, row[i] + 1, row[i - 1] + 1});
    }
    fewest = std::min(fewest, row.back());
  }
  return fewest;
}

}  // namespace

std::string did_you_mean(std::string_view name, std::span<const std::string_view> candidates) {
  const std::string wanted = lowercase(name.substr(0, kLongestCompared));
  std::set<std::tuple<std::size_t, std::size_t, std::string_view>> nearest;
  for (const std::string_view candidate : candidates) {
    const auto edits = edits_to_part(wanted, lowercase(candidate.substr(0, kLongestCompared)));
    if (edits * 2 > wanted.size() || candidate.empty()) continue;
    const auto surplus =
        std::max(candidate.size(), name.size()) - std::min(candidate.size(), name.size());
    nearest.emplace(edits, surplus, candidate);
    if (nearest.size() > kSuggestions) nearest.erase(std::prev(nearest.end()));
  }
  std::vector<std::string> names;
  for (const auto& [edits, surplus, candidate] : nearest) {
    if (edits <= std::get<0>(*nearest.begin()) + 1) {
      names.push_back(in_quotes(shortened(candidate, kLongestCompared)));
    }
  }
  return names.empty() ? "" : concat("did you mean ", join(names, " or "), '?');
}

}  // namespace irlens
