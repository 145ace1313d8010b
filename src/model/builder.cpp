#include "model/builder.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "base/buckets.h"
#include "base/fail.h"
#include "base/strings.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/names.h"
#include "model/structure_faults.h"

namespace irlens {
namespace {

template <class T>
void make_room(std::vector<T>& table, std::size_t more) {
  const std::size_t needed = table.size() + more;
  if (needed > table.capacity()) table.reserve(std::max(needed, table.capacity() * 2));
}

}  // namespace

Builder::Builder() {
  model_.storage_ = std::make_shared<Storage>();
  model_.scopes_.emplace_back();
}

// The finished model may be in use, so this one adds to a storage of its own, which keeps the older
// one alive.
Builder::Builder(Model finished) : model_(std::move(finished)), is_restored_(true) {
  struct Extension : Storage {
    std::shared_ptr<Storage> older;
  };
  const auto own = std::make_shared<Extension>();
  own->older = std::exchange(model_.storage_, own);
  own->sources = own->older->sources;
  own->tensor_data = own->older->tensor_data;
  own->file = own->older->file;
  own->control_numbers = own->older->control_numbers;
  own->stated_types = own->older->stated_types;
}

void Builder::limit_memory_for(std::uint64_t file_size) {
  constexpr std::uint64_t kForAnyFile = std::uint64_t{64} << 20U;
  constexpr std::uint64_t kPerByte = 64;
  memory_budget_ = kForAnyFile + kPerByte * file_size;
}

void Builder::fail_over_budget() {
  fail("the file repeats its parts far more often than any real model does, so it is damaged");
}

void Builder::extend(Attributes& attributes, std::string_view name, const AttributeValue& value) {
  std::vector<Attribute> longer(attributes.begin(), attributes.end());
  longer.push_back({name, value});
  attributes = copy(longer);
}

void Builder::attach(NodeId caller, std::string_view role, GraphId graph) {
  Node& parent = (*this)[caller];
  std::vector<Subgraph> subgraphs(parent.subgraphs.begin(), parent.subgraphs.end());
  subgraphs.push_back({copy(role), graph});
  parent.subgraphs = copy(subgraphs);
}

std::optional<std::string> Builder::try_or_roll_back(const std::function<void()>& read) {
  const std::size_t graphs = model_.graphs_.size();
  const std::size_t nodes = model_.nodes_.size();
  const std::size_t values = model_.values_.size();
  const std::size_t diagnostics = model_.diagnostics_.size();
  try {
    read();
    return std::nullopt;
  } catch (const Error& error) {
    model_.graphs_.resize(graphs);
    model_.nodes_.resize(nodes);
    model_.values_.resize(values);
    model_.diagnostics_.resize(diagnostics);
    return error.what();
  }
}

void Builder::reserve(std::size_t nodes, std::size_t values) {
  make_room(model_.nodes_, nodes);
  make_room(model_.values_, values);
}

TensorId Builder::add(const Tensor& tensor, const TensorData& data) {
  model_.storage_->tensor_data.push_back(data);
  return push<TensorId>(model_.tensors_, tensor);
}

const Source* Builder::add(std::shared_ptr<Source> source) {
  return model_.storage_->sources.emplace_back(std::move(source)).get();
}

void Builder::set_inferred_type(ValueId id, const Type& type) {
  Value& value = (*this)[id];
  if (value.type.known() && !value.type_inferred) model_.storage_->stated_types[id] = value.type;
  value.type = type;
  value.type_inferred = true;
}

void Builder::set_control_number(ValueId id, std::int64_t number) {
  model_.storage_->control_numbers[id] = number;
}

ScopeId Builder::scope(ScopeId parent, std::string_view name, std::string_view class_name) {
  const Scope outer = model_[parent];
  if (name.empty() || outer.depth == kMaxNesting) return parent;
  if (const auto found = scopes_.find({parent, name}); found != scopes_.end()) return found->second;

  Scope inner{parent, outer.depth + 1, {}, {}, copy(class_name)};
  inner.path = copy(outer.path.empty() ? std::string(name) : concat(outer.path, '.', name));
  inner.name = inner.path.substr(inner.path.size() - name.size());
  const auto id = push<ScopeId>(model_.scopes_, inner);
  scopes_.emplace(std::pair(parent, inner.name), id);
  return id;
}

void Builder::warn(std::string message, NodeId node, Diagnostic::Kind kind) {
  model_.diagnostics_.push_back({std::move(message), node, kind});
}

void Builder::link_nodes() {
  const Buckets<NodeId> members(model_.graphs_.size(), [&](auto add) {
    for (const NodeId id : node_ids(model_)) add(row(model_[id].graph), id);
  });
  for (const GraphId id : graph_ids(model_)) (*this)[id].nodes = copy(members[row(id)]);
  for (const NodeId id : node_ids(model_)) {
    for (const ValueId output : model_[id].outputs) {
      if (output != ValueId::none) (*this)[output].producer = id;
    }
  }
}

void Builder::find_captures() {
  std::map<NodeId, std::vector<ValueId>> captures;
  std::set<std::pair<NodeId, ValueId>> seen;
  const auto read_in = [&](GraphId graph, ValueId value) {
    while (graph != model_[value].graph) {
      const NodeId owner = model_[graph].parent;
      if (owner == NodeId::none || !seen.emplace(owner, value).second) return;
      captures[owner].push_back(value);
      graph = model_[owner].graph;
    }
  };
  for (const GraphId id : graph_ids(model_)) {
    if (model_[id].parent == NodeId::none) continue;
    for (const NodeId node : model_[id].nodes) {
      for_each_input(model_[node], [&](ValueId value) { read_in(id, value); });
    }
    for (const Port& port : model_[id].outputs) read_in(id, port.value);
  }
  for (const auto& [node, values] : captures) (*this)[node].captures = copy(values);
}

// A counting sort into compressed sparse rows.
void Builder::find_users() {
  const auto for_each_use = [&](auto visit) {
    std::vector<NodeId> last_user(model_.values_.size(), NodeId::none);
    for (const NodeId id : node_ids(model_)) {
      for_each_input(model_[id], [&](ValueId value) {
        if (std::exchange(last_user[row(value)], id) != id) visit(row(value), id);
      });
    }
  };
  auto& first = model_.first_user_;
  first.assign(model_.values_.size() + 2, 0);
  for_each_use([&](std::size_t value, NodeId) { ++first[value + 2]; });
  std::partial_sum(first.begin(), first.end(), first.begin());
  model_.users_.resize(first.back());
  for_each_use([&](std::size_t value, NodeId user) { model_.users_[first[value + 1]++] = user; });
}

// A page explains every node, so these look-ups must not scan the whole model each time.
void Builder::build_reverse_indexes() {
  model_.is_returned_.assign(model_.values_.size(), false);
  for (const GraphId id : graph_ids(model_)) {
    for (const Port& port : model_[id].outputs) {
      if (model_[port.value].graph == id) model_.is_returned_[row(port.value)] = true;
    }
  }
  auto& indices = model_.diagnostics_by_node_;
  indices.resize(model_.diagnostics_.size());
  std::iota(indices.begin(), indices.end(), 0U);
  std::ranges::stable_sort(indices, {},
                           [&](std::uint32_t index) { return model_.diagnostics_[index].node; });
}

void Builder::set_entry_graphs(GraphId only) {
  std::vector<GraphId>& entries = model_.entry_graphs_;
  if (only != GraphId::none) entries = {only};
  if (entries.empty()) entries = find_entry_graphs(model_);
  if (Graph& chosen = (*this)[entries.front()]; chosen.parent != NodeId::none) {
    Node& parent = (*this)[std::exchange(chosen.parent, NodeId::none)];
    std::vector<Subgraph> others(parent.subgraphs.begin(), parent.subgraphs.end());
    std::erase_if(others, [&](const Subgraph& other) { return other.graph == entries.front(); });
    parent.subgraphs = copy(others);
    chosen.role = Graph::Role::entry;
    require_self_contained(model_, chosen.name);
  }
  const auto main = std::ranges::find_if(entries, [&](GraphId id) {
    return std::ranges::any_of(model_[id].nodes,
                               [&](NodeId node) { return !model_[node].is_implied; });
  });
  model_.main_graph_ = main == entries.end() ? entries.front() : *main;
}

Model Builder::finish(GraphId only) && {
  link_nodes();
  set_entry_graphs(only);
  find_captures();
  find_users();
  if (!is_restored_) {
    for (Diagnostic& early : model_.diagnostics_) {
      if (early.node == NodeId::none) continue;
      early.message = concat(describe(model_, early.node), ": ", early.message);
    }
    for (Diagnostic& fault : structure_faults(model_))
      model_.diagnostics_.push_back(std::move(fault));
  }
  const std::vector<bool> in_view = graphs_in_view(model_);
  std::erase_if(model_.diagnostics_, [&](const Diagnostic& diagnostic) {
    return diagnostic.node != NodeId::none && !in_view[row(model_[diagnostic.node].graph)];
  });
  build_reverse_indexes();
  return std::move(model_);
}

Model Builder::finish_types() && {
  build_reverse_indexes();
  return std::move(model_);
}

}  // namespace irlens
