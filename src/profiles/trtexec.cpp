// The layer times that `trtexec --exportProfile` writes: a JSON array with a row for each layer.

#include <cmath>
#include <deque>
#include <map>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/json.h"
#include "formats/support/text.h"
#include "model/dataflow.h"
#include "profiles/profilers.h"

namespace irlens {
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

// Layers can share a name, and then their times come in the order of the layers.
using LayerTimes = std::map<std::string, std::deque<double>, std::less<>>;

LayerTimes read_layer_times(std::string_view bytes) {
  const JsonDocument document(with_names_escaped(bytes));
  LayerTimes times;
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

}  // namespace

// It is not parsed here, because a layer's name may break the JSON.
bool is_trtexec_profile(std::string_view bytes) {
  return starts_like_json(bytes) && trimmed(bytes).starts_with('[') &&
         contains_marker(bytes, "\"averageMs\"");
}

void read_trtexec_profile(Profile& profile, const Model& model, std::string_view bytes,
                          const LoadOptions&) {
  constexpr std::size_t kNameLimit = 60;
  constexpr std::size_t kMostNamed = 2;
  LayerTimes by_name = read_layer_times(bytes);
  bool has_joined = false;
  for (const NodeId id : node_ids(model)) {
    const auto found = by_name.find(model[id].name);
    if (model[id].is_implied || found == by_name.end() || found->second.empty()) continue;
    profile.add(id, found->second.front());
    found->second.pop_front();
    has_joined = true;
  }
  if (!has_joined) fail("it times none of this model's layers, so it is another engine's");
  std::vector<std::string> unjoined;
  for (const auto& [name, rest] : by_name) {
    unjoined.insert(unjoined.end(), rest.size(), in_quotes(shortened(name, kNameLimit)));
    for (const double time : rest) profile.unassigned["other layers"] += time;
  }
  profile.method = "trtexec's mean for each layer";
  if (unjoined.empty()) return;
  profile.notes.push_back(concat("the profile times ", counted(unjoined.size(), "layer"),
                                 " that the model does not have, so it may be another build's: ",
                                 join_some(unjoined, kMostNamed)));
}

}  // namespace irlens
