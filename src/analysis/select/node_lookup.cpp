#include "analysis/select/node_lookup.h"

#include <algorithm>

#include "base/fail.h"
#include "base/glob.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "base/unicode.h"
#include "irlens/explain.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/names.h"

namespace irlens {
namespace {

template <class Predicate>
std::vector<NodeId> nodes_where(const Model& model, Predicate predicate) {
  std::vector<NodeId> found;
  const std::vector<bool> in_view = graphs_in_view(model);
  for (const NodeId id : node_ids(model)) {
    if (in_view[row(model[id].graph)] && predicate(id, model[id])) found.push_back(id);
  }
  return found;
}

// A name may be typed as it is, or as irlens prints it.
bool has_name(std::string_view name, std::string_view text) {
  if (name.empty()) return false;
  return name == text || (text.find('\\') != std::string_view::npos && printable(name) == text);
}

std::vector<NodeId> exact_matches(const Model& model, const std::string& text) {
  const std::string address = text.starts_with('#') ? text : '#' + text;
  const auto index = parse_number<std::uint32_t>(address.substr(address.find_last_of("#/") + 1));
  auto found = nodes_where(model, [&](NodeId id, const Node& node) {
    return node.index == index && node_address(model, id) == address;
  });
  if (text.starts_with('#') && !found.empty()) return found;
  for (const NodeId id :
       nodes_where(model, [&](NodeId, const Node& node) { return has_name(node.name, text); })) {
    if (found.empty() || found[0] != id) found.push_back(id);
  }
  if (!found.empty()) return found;
  return nodes_where(model, [&](NodeId, const Node& node) {
    return std::ranges::any_of(node.outputs, [&](ValueId output) {
      return output != ValueId::none && has_name(model[output].name, text);
    });
  });
}

[[noreturn]] void fail_unknown(const Model& model, const std::string& text) {
  std::vector<std::string_view> names;
  for (const NodeId id : node_ids(model)) {
    const Node& node = model[id];
    const bool by_result =
        node.name.empty() && !node.outputs.empty() && node.outputs[0] != ValueId::none;
    names.push_back(by_result ? model[node.outputs[0]].name : node.name);
  }
  for (const ValueId id : value_ids(model)) {
    if (model[id].name != text || model.users(id).empty()) continue;
    fail("{} is an input or a weight, not a node; its first user is {}", in_quotes(text),
         describe(model, model.users(id)[0]));
  }
  if (parse_number<std::uint64_t>(std::string_view(text).substr(text.starts_with('#') ? 1 : 0))) {
    fail("there is no node {}: the main graph has {}, counted from 0", text,
         counted(model[model.main_graph()].nodes.size(), "node"));
  }
  const std::string hint = did_you_mean(text, names);
  fail("no node is named {}; {}", in_quotes(text),
       hint.empty() ? "list the nodes with `irlens show --nodes`" : hint);
}

NodeId only_one(const Model& model, const std::string& text, const std::vector<NodeId>& found) {
  constexpr std::size_t kCandidatesListed = 10;
  if (found.empty()) fail_unknown(model, text);
  if (found.size() == 1) return found[0];
  std::vector<std::string> candidates;
  candidates.reserve(found.size());
  for (const NodeId id : found) candidates.push_back(describe(model, id));
  fail("{} is ambiguous: it could be {}; give an index, such as '{}'", in_quotes(text),
       join_some(candidates, kCandidatesListed), node_address(model, found[0]));
}

}  // namespace

bool matches(const std::string& pattern, std::string_view text) {
  return pattern == text || matches_glob(pattern, text);
}

NodeId find_node(const Model& model, const std::string& text) {
  return only_one(model, text, exact_matches(model, text));
}

Subject find_subject(const Model& model, const std::string& name) {
  std::vector<NodeId> nodes = exact_matches(model, name);
  // Nested graphs often repeat the names around them.
  const auto is_outermost = [&](auto id) { return model[id].graph == model.main_graph(); };
  const std::vector<bool> in_view = graphs_in_view(model);
  std::vector<ValueId> values;
  for (const ValueId id : value_ids(model)) {
    const Value& value = model[id];
    if (value.producer == NodeId::none && in_view[row(value.graph)] && has_name(value.name, name))
      values.push_back(id);
  }
  const auto outermost = std::ranges::find_if(values, is_outermost);
  if (outermost != values.end() && std::ranges::none_of(nodes, is_outermost)) return *outermost;
  if (!nodes.empty()) return only_one(model, name, nodes);
  if (values.size() == 1) return values[0];
  if (!values.empty()) {
    fail("{} is ambiguous: {} graphs have such an input or weight; pick one with --graph",
         in_quotes(name), values.size());
  }
  if (name == "output") return model.main_graph();
  // FX has a node for each subgraph and lowered module, which irlens folds into their user.
  nodes = nodes_where(model, [&](NodeId, const Node& node) {
    return std::ranges::any_of(node.subgraphs, [&](const Subgraph& subgraph) {
      return has_name(model[subgraph.graph].name, name);
    });
  });
  return only_one(model, name, nodes);
}

std::vector<NodeId> find_nodes(const Model& model, const std::string& text) {
  if (const auto exact = exact_matches(model, text); !exact.empty()) {
    return {only_one(model, text, exact)};
  }
  std::string_view rest = text;
  const auto first = parse_number<std::uint32_t>(take_until(rest, ".."));
  const auto last = parse_number<std::uint32_t>(rest);
  auto found = nodes_where(model, [&](NodeId, const Node& node) {
    if (!first || !last) return !node.name.empty() && matches(text, node.name);
    return node.graph == model.main_graph() && node.index >= first && node.index <= last;
  });
  if (found.empty() && first && last) {
    fail("no node has an index in {}; the main graph has {}, counted from 0", text,
         counted(model[model.main_graph()].nodes.size(), "node"));
  }
  if (found.empty()) fail_unknown(model, text);
  return found;
}

}  // namespace irlens
