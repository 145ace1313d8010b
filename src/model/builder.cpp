#include "model/builder.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/buckets.h"
#include "base/fail.h"
#include "base/strings.h"
#include "model/dataflow.h"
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

void Builder::warn(std::string message, NodeId node) {
  model_.diagnostics_.push_back({std::move(message), node});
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

Model Builder::finish(Diagnostics diagnostics) && {
  const auto entry = std::ranges::find(model_.graphs_, Graph::Role::entry, &Graph::role);
  if (entry == model_.graphs_.end()) fail("the model has no graph; export it again");
  model_.main_graph_ = static_cast<GraphId>(entry - model_.graphs_.begin());
  link_nodes();
  find_captures();
  find_users();
  if (diagnostics == Diagnostics::find) {
    for (Diagnostic& early : model_.diagnostics_) {
      if (early.node == NodeId::none) continue;
      early.message = concat(describe(model_, early.node), ": ", early.message);
    }
    for (Diagnostic& fault : structure_faults(model_)) warn(std::move(fault.message), fault.node);
  }
  return std::move(model_);
}

}  // namespace irlens
