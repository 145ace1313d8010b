#include "analysis/cost/data_file.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/select/node_lookup.h"
#include "base/unicode.h"
#include "formats/support/companion.h"
#include "formats/support/json.h"
#include "model/dataflow.h"

namespace irlens {
namespace {

// `find_node` reads the whole model each time, so it is asked only about addresses, and about names
// that are unknown or ambiguous.
class NodeFinder {
 public:
  explicit NodeFinder(const Model& model) : model_(model) {
    for (const NodeId id : node_ids(model)) {
      add(model[id].name, id);
      for (const ValueId result : model[id].outputs) {
        if (result != ValueId::none) add(model[result].name, id);
      }
    }
  }

  NodeId find(std::string_view name) const {
    const auto found = by_name_.find(name);
    const bool is_plain =
        found != by_name_.end() && found->second != NodeId::none && !name.starts_with('#');
    return is_plain ? found->second : find_node(model_, std::string(name));
  }

 private:
  void add(std::string_view name, NodeId id) {
    if (NodeId& known = by_name_.try_emplace(name, id).first->second; known != id)
      known = NodeId::none;
  }

  const Model& model_;
  std::unordered_map<std::string_view, NodeId> by_name_;
};

Fold read_fold(std::string_view word) {
  for (const Fold fold : {Fold::sum, Fold::max, Fold::min}) {
    if (word == to_string(fold)) return fold;
  }
  fail(R"("fold" is {}, but must be "sum", "max" or "min")", in_quotes(word));
}

// In the long form the numbers are under "nodes", beside a unit and a fold.
const Json* numbers_of_long_form(const Json& json) {
  const Json* nodes = member(json, "nodes");
  return nodes != nullptr && nodes->IsObject() ? nodes : nullptr;
}

void read_description(Series& series, const Json& json) {
  for (const auto& entry : as_object(json, series.name)) {
    const std::string_view key = as_string(entry.name, "");
    if (key == "unit") {
      series.unit = printable(as_string(entry.value, key));
    } else if (key == "fold") {
      series.fold = read_fold(as_string(entry.value, key));
      series.is_fold_assumed = false;
    } else if (key != "nodes") {
      fail(R"({} is beside "nodes", where only "unit" and "fold" can be)", in_quotes(key));
    }
  }
}

Series read_series(const Model& model, const NodeFinder& finder, std::string_view name,
                   const Json& json) {
  Series series{.name = printable(name),
                .title = printable(name),
                .fold = Fold::max,
                .nodes = std::vector<Figure>(model.nodes().size()),
                .is_fold_assumed = true};
  const Json* numbers = numbers_of_long_form(json);
  if (numbers != nullptr) read_description(series, json);
  for (const auto& entry : as_object(numbers != nullptr ? *numbers : json, name)) {
    const std::string_view node = as_string(entry.name, "");
    if (entry.value.IsNull()) continue;
    if (!entry.value.IsNumber()) fail("{} needs a number", in_quotes(node));
    std::optional<double>& number = series.nodes[row(finder.find(node))].number;
    if (number) fail("{} is a node that has a number already", in_quotes(node));
    number = entry.value.GetDouble();
  }
  return series;
}

}  // namespace

std::vector<Series> read_data_file(const Model& model, const std::filesystem::path& path) {
  return about_file("the data", path, [&] {
    const JsonDocument document(Companion(path).mapping.bytes());
    const Json& root = document.root();
    if (!root.IsObject() || root.ObjectEmpty())
      fail(R"(it needs an object such as {{"conv1": 0.5}})");
    const NodeFinder finder(model);
    // A file of one series is named after itself. "nodes" alone is the name of a series.
    const bool is_long_form = numbers_of_long_form(root) != nullptr &&
                              std::ranges::any_of(as_object(root, ""), [](const auto& entry) {
                                return entry.value.IsString();
                              });
    if (is_long_form || !root.MemberBegin()->value.IsObject())
      return std::vector{read_series(model, finder, path.stem().string(), root)};
    std::vector<Series> series;
    for (const auto& entry : as_object(root, "")) {
      const std::string_view name = as_string(entry.name, "");
      if (std::ranges::find(series, printable(name), &Series::name) != series.end())
        fail("it has two series named {}", in_quotes(name));
      series.push_back(read_series(model, finder, name, entry.value));
    }
    return series;
  });
}

}  // namespace irlens
