#include "requests/request.h"

#include <algorithm>

#include "base/fail.h"
#include "base/overloaded.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace irlens::requests {
namespace {

const Option& option_named(const Options& options, std::string_view keyword) {
  const auto found = std::ranges::find(options, keyword, &Option::keyword);
  if (found == options.end()) fail("this request has no option {}", keyword);
  return *found;
}

// `a, b or c`
std::string alternatives(const std::vector<std::string_view>& words) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i)
    append(text, i == 0 ? "" : i + 1 == words.size() ? " or " : ", ", words[i]);
  return text;
}

}  // namespace

void Request::set(const Option& option, const std::vector<std::string>& values) {
  given_.insert(option.keyword());
  for (const std::string& value : values) {
    if (!option.choices.empty() && std::ranges::count(option.choices, value) == 0)
      fail("{} takes {}, not {}", spelled(option), alternatives(option.choices), in_quotes(value));
  }
  const Overloaded store{
      [](bool* /*switch*/) {},
      [](int* /*counter*/) {},
      [&](std::optional<unsigned>* number) {
        *number = parse_number<unsigned>(values.at(0));
        if (!*number) fail("{}: {} is not a whole number from 0 up", spelled(option), values.at(0));
      },
      [&](Option::Pairs* pairs) {
        if (values.size() % 2 != 0) fail("{} takes two values at a time", spelled(option));
        for (std::size_t i = 0; i < values.size(); i += 2)
          pairs->emplace_back(values[i], values[i + 1]);
      },
      [&]<class Item>(std::vector<Item>* list) { list->assign(values.begin(), values.end()); },
      [&](auto* single) { *single = values.at(0); }};
  std::visit(store, option.target);
}

void Request::validate() {
  const Options table = options();
  for (const Option& option : table) {
    if (!option.is_set()) continue;
    for (const std::string_view keyword : option.excluded) {
      if (const Option& other = option_named(table, keyword); other.is_set())
        fail("{} and {} contradict each other; give one", spelled(option), spelled(other));
    }
    if (option.needed.empty()) continue;
    if (const Option& other = option_named(table, option.needed); !other.is_set()) {
      const bool shows_value = !caller_.uses_keywords && !other.value_name.empty();
      fail("{} {}; add {}{}", spelled(option), option.why_needed, spelled(other),
           shows_value ? concat(' ', other.value_name) : "");
    }
  }
  validate_further();
}

std::string Request::spelled(const Option& option) const {
  if (!caller_.uses_keywords) return std::string(option.name());
  return concat(option.keyword(), option.is_switch() ? "=True" : "=");
}

std::string Request::spelled(std::string_view keyword) {
  return spelled(option_named(options(), keyword));
}

}  // namespace irlens::requests
