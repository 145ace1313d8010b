#include "requests/option.h"

#include <algorithm>

#include "base/strings.h"

namespace irlens::requests {

Option::Option(std::string_view usage, Target member, std::string_view description)
    : flags(take_until(usage, " ")), value_name(usage), target(member), help(description) {}

Option Option::required() && {
  is_required = true;
  return std::move(*this);
}

Option Option::one_of(std::vector<std::string_view> words) && {
  choices = std::move(words);
  return std::move(*this);
}

Option Option::takes_several() && {
  has_several_values = true;
  return std::move(*this);
}

Option Option::excludes(std::string_view other_keyword) && {
  excluded.push_back(other_keyword);
  return std::move(*this);
}

Option Option::needs(std::string_view other_keyword, std::string_view reason) && {
  needed = other_keyword;
  why_needed = reason;
  return std::move(*this);
}

std::string_view Option::name() const {
  std::string_view rest = flags.starts_with('-') ? flags.substr(flags.find("--")) : flags;
  return take_until(rest, ",");
}

std::string Option::keyword() const {
  std::string word = lowercase(name().substr(name().find_first_not_of('-')));
  std::ranges::replace(word, '-', '_');
  return word;
}

bool Option::takes_paths() const {
  return std::holds_alternative<Path*>(target) ||
         std::holds_alternative<std::optional<Path>*>(target) ||
         std::holds_alternative<std::vector<Path>*>(target);
}

bool Option::is_repeatable() const {
  return std::holds_alternative<std::vector<std::string>*>(target) ||
         std::holds_alternative<std::vector<Path>*>(target) || takes_pairs();
}

bool Option::is_set() const {
  return std::visit(
      [](const auto* member) {
        if constexpr (requires { member->empty(); }) {
          return !member->empty();
        } else {
          return static_cast<bool>(*member);
        }
      },
      target);
}

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Options under_heading(std::string_view heading, Options options) {
  for (Option& option : options) option.heading = heading;
  return options;
}

}  // namespace irlens::requests
