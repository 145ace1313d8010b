#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/progress.h"
#include "irlens/model.h"
#include "model/nesting.h"
#include "model/storage.h"

namespace irlens {

/// Makes a Model. Every string view and span that it is given must come from its own `copy`, or be
/// static. `finish` derives each graph's nodes, each value's producer and users, and each node's
/// captures.
class Builder {
 public:
  Builder();
  /// Starts from a finished model, to extend it. The two models share their storage.
  explicit Builder(Model finished);

  /// Sets a memory budget in proportion to the file. It is for formats whose parts refer to each
  /// other, where a small damaged file could otherwise expand until memory runs out.
  void limit_memory_for(std::uint64_t file_size);
  /// Charges the memory budget, and throws Error if it is used up. `add` and `copy` do this
  /// themselves.
  void charge_memory(std::size_t bytes) {
    if (bytes > memory_budget_) fail_over_budget();
    memory_budget_ -= bytes;
  }

  std::string_view copy(std::string_view text) {
    const auto bytes = copy(std::span(text.data(), text.size()));
    return {bytes.data(), bytes.size()};
  }
  template <class T>
  std::span<const T> copy(std::span<const T> items) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (items.empty()) return {};
    charge_memory(items.size_bytes());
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

  /// Appends an attribute to a list that has been copied already. The name is not copied.
  void extend(Attributes& attributes, std::string_view name, const AttributeValue& value);
  /// Adds a graph to the subgraphs of its parent node.
  void attach(std::string_view role, GraphId graph) { attach(model_[graph].parent, role, graph); }
  void attach(NodeId caller, std::string_view role, GraphId graph);

  /// Reserves room for this many more nodes and values.
  void reserve(std::size_t nodes, std::size_t values);

  GraphId add(const Graph& graph) { return push<GraphId>(model_.graphs_, graph); }
  NodeId add(const Node& node) {
    checkpoint();
    return push<NodeId>(model_.nodes_, node);
  }
  ValueId add(const Value& value) { return push<ValueId>(model_.values_, value); }
  TraceId add(Trace trace) { return push<TraceId>(model_.traces_, trace); }
  TensorId add(const Tensor& tensor, const TensorData& data);
  const Source* add(std::shared_ptr<Source> source);

  /// Gives a value an inferred type, and remembers the one that the file states.
  void set_inferred_type(ValueId id, const Type& type);
  /// See Storage::control_numbers.
  void set_control_number(ValueId id, std::int64_t number);

  /// Finds or adds a module scope. It copies the names itself.
  ScopeId scope(ScopeId parent, std::string_view name, std::string_view class_name = {});

  // These references are valid until the next `add` of the same kind.
  ModelInfo& info() { return model_.info_; }
  Graph& operator[](GraphId id) { return model_.graphs_[row(id)]; }
  Node& operator[](NodeId id) { return model_.nodes_[row(id)]; }
  Value& operator[](ValueId id) { return model_.values_[row(id)]; }
  Scope& operator[](ScopeId id) { return model_.scopes_[row(id)]; }
  /// The tables so far, without what `finish` adds.
  const Model& model() const { return model_; }

  /// `finish` puts the node's description in front of the message.
  void warn(std::string message, NodeId node = NodeId::none,
            Diagnostic::Kind kind = Diagnostic::Kind::fault);
  void warn_incomplete(std::string message, NodeId node = NodeId::none) {
    warn(std::move(message), node, Diagnostic::Kind::incomplete);
  }
  void note(std::string message, NodeId node = NodeId::none) {
    warn(std::move(message), node, Diagnostic::Kind::note);
  }

  /// Runs `read`. If that throws Error, removes the graphs, nodes, values and diagnostics that it
  /// added, and returns the message.
  std::optional<std::string> try_or_roll_back(const std::function<void()>& read);

  void set_original_file(std::shared_ptr<Source> file) const {
    model_.storage_->file = std::move(file);
  }

  /// Says that the model was finished before, as a snapshot's was. Its diagnostics and its file
  /// size are then kept as given and not derived again.
  void mark_as_restored() { is_restored_ = true; }
  bool is_restored() const { return is_restored_; }
  /// With `only`, that graph is the model's one entry graph; see `choose_graph` for --graph.
  Model finish(GraphId only = GraphId::none) &&;
  /// For a finished model of which only types have changed, and diagnostics were added.
  Model finish_types() &&;

 private:
  template <class Id, class Row>
  Id push(std::vector<Row>& table, const Row& item) {
    charge_memory(sizeof item);
    table.push_back(item);
    return static_cast<Id>(table.size() - 1);
  }

  [[noreturn]] static void fail_over_budget();

  void set_entry_graphs(GraphId only);
  void link_nodes();
  void find_captures();
  void find_users();
  void build_reverse_indexes();

  Model model_;
  std::uint64_t memory_budget_ = UINT64_MAX;
  bool is_restored_ = false;
  std::map<std::pair<ScopeId, std::string_view>, ScopeId> scopes_;
};

}  // namespace irlens
