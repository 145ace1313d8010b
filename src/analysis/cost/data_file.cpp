#include "analysis/cost/data_file.h"

#include <unordered_map>

#include "analysis/select/node_lookup.h"
#include "base/unicode.h"
#include "formats/support/companion.h"
#include "formats/support/json.h"
#include "model/dataflow.h"

namespace irlens {
namespace {

// `find_node` reads the whole model each time, so it gets only the names that are in doubt.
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

Series read_series(const Model& model, const NodeFinder& finder, std::string_view name,
                   const Json& json) {
  Series data{printable(name), printable(name), "", Fold::max,
              std::vector<Figure>(model.nodes().size())};
  for (const auto& entry : as_object(json, name)) {
    const std::string_view node = as_string(entry.name, "");
    if (entry.value.IsNull()) continue;
    if (!entry.value.IsNumber()) fail("{} needs a number", in_quotes(node));
    std::optional<double>& number = data.nodes[row(finder.find(node))].number;
    if (number) fail("{} is a node that has a number already", in_quotes(node));
    number = entry.value.GetDouble();
  }
  return data;
}

}  // namespace

std::vector<Series> read_data_file(const Model& model, const std::filesystem::path& path) {
  return about_file("the data", path, [&] {
    const JsonDocument document(Companion(path).mapping.bytes());
    const Json& root = document.root();
    if (!root.IsObject() || root.ObjectEmpty())
      fail(R"(it needs an object such as {{"conv1": 0.5}})");
    const NodeFinder finder(model);
    if (!root.MemberBegin()->value.IsObject())
      return std::vector{read_series(model, finder, path.stem().string(), root)};
    std::vector<Series> series;
    for (const auto& entry : as_object(root, ""))
      series.push_back(read_series(model, finder, as_string(entry.name, ""), entry.value));
    return series;
  });
}

}  // namespace irlens
