#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/companion.h"
#include "formats/support/text.h"
#include "formats/tensorrt/reader.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens::tensorrt {
namespace {

// trtexec writes each layer's name as it is, so one with a quote breaks the JSON.
std::string with_names_escaped(std::string_view text) {
  constexpr std::string_view kBefore = "{ \"name\" : \"";
  constexpr std::string_view kAfter = "\", \"timeMs\" : ";
  std::string escaped;
  while (text.find(kAfter) != std::string_view::npos &&
         text.find(kBefore) != std::string_view::npos) {
    append(escaped, take_until(text, kBefore), kBefore);
    for (const char c : take_until(text, kAfter))
      append(escaped, c == '"' || c == '\\' ? "\\" : "", c);
    escaped += kAfter;
  }
  return concat(escaped, text);
}

using Times = std::map<std::string, std::deque<double>, std::less<>>;

Times read_times(const std::filesystem::path& path) {
  const Companion file(path);
  constexpr std::string_view kNotTimings = "it is not what `trtexec --exportProfile` writes";
  if (!starts_like_json(file.mapping.bytes())) fail("{}", kNotTimings);
  const JsonDocument document(with_names_escaped(to_utf8(file.mapping.bytes())));
  if (!is_profile(document.root())) fail("{}", kNotTimings);
  Times times;
  for (const Json& row : as_array(document.root(), "")) {
    if (member(row, "name") == nullptr) continue;
    const Json& average = required(row, "averageMs");
    if (!average.IsNumber() || !std::isfinite(average.GetDouble()) || average.GetDouble() < 0) {
      fail("the \"averageMs\" of {} is not a time", in_quotes(string_member(row, "name")));
    }
    times[std::string(string_member(row, "name"))].push_back(average.GetDouble());
  }
  return times;
}

void join_times(Builder& builder, Times times) {
  std::size_t joined = 0;
  for (const NodeId id : node_ids(builder.model())) {
    const auto found = times.find(builder[id].name);
    if (builder[id].is_implied || found == times.end() || found->second.empty()) continue;
    builder.extend(builder[id].metadata, keys::kTime, found->second.front());
    found->second.pop_front();
    ++joined;
  }
  if (joined == 0) fail("it times none of this model's layers, so it is another engine's");
  std::vector<std::string> left;
  for (const auto& [name, rest] : times)
    left.insert(left.end(), rest.size(), in_quotes(shortened(name, 60)));
  if (left.empty()) return;
  builder.note(
      concat("the profile times ", counted(left.size(), "layer"),
             " that the model does not have, so it may be another build's: ", join_some(left, 2)));
}

}  // namespace

bool is_profile(const Json& root) {
  return root.IsArray() && std::ranges::any_of(as_array(root, ""), [](const Json& row) {
           return member(row, "averageMs") != nullptr;
         });
}

void join_profile(Builder& builder, const std::filesystem::path& path) {
  about_file("profile", path, [&] { join_times(builder, read_times(path)); });
}

}  // namespace irlens::tensorrt
