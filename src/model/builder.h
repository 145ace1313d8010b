#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "irlens/model.h"
#include "model/nesting.h"
#include "model/storage.h"

namespace irlens {

/// Makes a Model. Every view that it is given must come from its own `copy`, or be static.
/// `finish` works out each graph's nodes, each value's producer and users, and each node's
/// captures.
class Builder {
 public:
  Builder();

  std::string_view copy(std::string_view text) {
    const auto bytes = copy(std::span(text.data(), text.size()));
    return {bytes.data(), bytes.size()};
  }
  template <class T>
  std::span<const T> copy(std::span<const T> items) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (items.empty()) return {};
    void* memory = model_.storage_->arena.allocate(items.size_bytes(), alignof(T));
    return {static_cast<const T*>(std::memcpy(memory, items.data(), items.size_bytes())),
            items.size()};
  }
  template <class T>
  std::span<const T> copy(const std::vector<T>& items) {
    return copy(std::span<const T>(items));
  }
  template <class T>
  std::span<const T> copy_one(const T& item) {
    return copy(std::span<const T>(&item, 1));
  }

  /// Makes room for this many more.
  void reserve(std::size_t nodes, std::size_t values);

  GraphId add(const Graph& graph) { return push<GraphId>(model_.graphs_, graph); }
  NodeId add(const Node& node) { return push<NodeId>(model_.nodes_, node); }
  ValueId add(const Value& value) { return push<ValueId>(model_.values_, value); }
  TraceId add(Trace trace) { return push<TraceId>(model_.traces_, trace); }
  TensorId add(const Tensor& tensor, const TensorData& data);
  const Source* add(std::shared_ptr<Source> source);

  /// The same id for the same parent and name. Here the names need not be copies.
  ScopeId scope(ScopeId parent, std::string_view name, std::string_view class_name = {});

  // References last until the next `add` of their kind.
  ModelInfo& info() { return model_.info_; }
  Graph& operator[](GraphId id) { return model_.graphs_[row(id)]; }
  Node& operator[](NodeId id) { return model_.nodes_[row(id)]; }
  Value& operator[](ValueId id) { return model_.values_[row(id)]; }
  Scope& operator[](ScopeId id) { return model_.scopes_[row(id)]; }
  /// The tables so far, without what `finish` adds.
  const Model& model() const { return model_; }

  /// `finish` puts the node's description in front of the message.
  void warn(std::string message, NodeId node = NodeId::none);

  /// `stored` is for a model whose diagnostics were made before, and have been given to `warn`.
  enum class Diagnostics { find, stored };
  Model finish(Diagnostics diagnostics = Diagnostics::find) &&;

 private:
  template <class Id, class Row>
  static Id push(std::vector<Row>& table, const Row& item) {
    table.push_back(item);
    return static_cast<Id>(table.size() - 1);
  }

  void link_nodes();
  void find_captures();
  void find_users();

  Model model_;
  std::map<std::pair<ScopeId, std::string_view>, ScopeId> scopes_;
};

}  // namespace irlens
