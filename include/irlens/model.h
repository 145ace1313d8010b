#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "irlens/attribute.h"
#include "irlens/ids.h"
#include "irlens/type.h"

namespace irlens {

/// A weight or constant. Its bytes stay in the file until Model::read asks for them.
struct Tensor {
  Type type;
  std::string_view location;  ///< The external file that holds it, as the model names it.
  /// Its size in the file, in bytes. Set only where the type does not give the size: for strings
  /// and unknown element types.
  std::uint64_t stored_size = 0;
  // A sparse tensor has no bytes of its own. Its indices are either flat offsets, or one row of
  // coordinates for each value.
  TensorId sparse_values = TensorId::none;
  TensorId sparse_indices = TensorId::none;
};

struct Value {
  enum class Kind : std::uint8_t {
    result,
    input,
    weight,     ///< May also be listed among the inputs, as a default that callers can override.
    undefined,  ///< Used, but defined nowhere.
  };

  std::string_view name;
  Type type;
  Kind kind = Kind::result;
  bool type_inferred = false;  ///< The type was inferred by irlens, not stated in the file.
  GraphId graph = GraphId::none;
  NodeId producer = NodeId::none;
  TensorId tensor = TensorId::none;  ///< Set for weights and for the results of constant nodes.
  Attributes metadata;
};

struct Operand {
  ValueId value = ValueId::none;  ///< `none` for an optional operand that is left out.
  std::string_view name;          ///< Its role, such as `W`, where that is known.
};

struct Subgraph {
  std::string_view name;  ///< Its role in the node, such as `then_branch`.
  GraphId graph = GraphId::none;
};

/// A node of an earlier compiler stage that a node came from.
struct Origin {
  std::string_view stage;
  std::string_view name;
  std::string_view op;
};

/// The backend that runs a node, and the partition that it is in.
struct Placement {
  std::string_view backend;
  std::string_view partition;
};

struct Node {
  enum class Kind : std::uint8_t {
    operation,
    constant,  ///< Only produces a stored tensor.
    alias,     ///< Only renames its first input.
    delegate_call,
  };

  std::string_view name;  ///< May be empty or repeated.
  std::string_view op;
  std::string_view domain;  ///< Empty for the format's own operators.
  Kind kind = Kind::operation;
  GraphId graph = GraphId::none;
  /// Its position in its graph, in file order. Implied nodes are numbered after all others.
  std::uint32_t index = 0;
  ScopeId scope = ScopeId::none;
  TraceId trace = TraceId::none;
  std::span<const Operand> inputs;
  std::span<const ValueId> outputs;   ///< `none` for an optional result that is left out.
  std::span<const ValueId> captures;  ///< Outer values that its subgraphs read, at any depth.
  std::span<const Subgraph> subgraphs;
  Attributes attributes;
  Attributes metadata;
  std::span<const Origin> origins;
  const Placement* placement = nullptr;
  /// True if it is no operator that runs, but was added to show the data flow: a view or a branch
  /// that the file only implies, or FX's `getitem`.
  bool is_implied = false;
};

/// An input or output of a graph, with the type that the graph's signature gives it.
struct Port {
  ValueId value = ValueId::none;
  Type type;
};

/// A type that a graph declares for a name that is none of its own values. The name is usually that
/// of a value of an enclosing graph.
struct Declaration {
  std::string_view name;
  Type type;
};

struct Graph {
  enum class Role : std::uint8_t { entry, branch, body, function, payload };

  std::string_view name;
  Role role = Role::entry;
  NodeId parent = NodeId::none;  ///< `none` for entries, and for functions, which are shared.
  std::span<const Port> inputs;
  std::span<const Port> outputs;
  std::span<const ValueId> weights;
  std::span<const NodeId> nodes;  ///< In file order, which need not be topological.
  std::span<const Declaration> declarations;
  Attributes attributes;  ///< A function's parameters, with their defaults.
  Attributes metadata;
};

/// A module of the source program.
struct Scope {
  ScopeId parent = ScopeId::none;
  std::uint32_t depth = 0;
  std::string_view name;  ///< Relative to the parent, such as `layers.0`.
  std::string_view path;  ///< Such as `model.layers.0`.
  std::string_view class_name;
  /// Not 0 for a group that irlens found in the graph itself. Its `class_name` is then what the
  /// names of its weights start with. Groups that repeat have one number, which is odd if their
  /// sizes differ.
  std::uint64_t pattern = 0;

  bool is_discovered() const { return pattern != 0; }
};

struct Frame {
  std::string_view file;
  std::uint32_t line = 0;
  std::string_view function;
  std::string_view code;
};

/// A stack trace, innermost frame last.
using Trace = std::span<const Frame>;

/// Something wrong in a file that did not stop it opening.
struct Diagnostic {
  enum class Kind : std::uint8_t {
    fault,
    incomplete,  ///< Operators or edges may be missing from the model.
    note,        ///< The file may be valid, but irlens does not show all of it.
  };

  std::string message;
  NodeId node = NodeId::none;
  Kind kind = Kind::fault;
};

struct ModelInfo {
  std::string_view format;  ///< Such as `onnx`. A snapshot keeps the format it was made from.
  std::string_view format_version;
  std::string_view producer;
  std::uint64_t file_size = 0;  ///< 0 for a graph that was never a file.
  Attributes metadata;
};

/// The immutable contents of one file. Every view and pointer in it lives as long as the Model.
class Model {
 public:
  const ModelInfo& info() const { return info_; }
  std::span<const Graph> graphs() const { return graphs_; }
  std::span<const Node> nodes() const { return nodes_; }
  std::span<const Value> values() const { return values_; }
  std::span<const Tensor> tensors() const { return tensors_; }
  std::span<const Scope> scopes() const { return scopes_; }
  std::span<const Trace> traces() const { return traces_; }
  std::span<const Diagnostic> diagnostics() const { return diagnostics_; }

  const Graph& operator[](GraphId id) const { return graphs_[row(id)]; }
  const Node& operator[](NodeId id) const { return nodes_[row(id)]; }
  const Value& operator[](ValueId id) const { return values_[row(id)]; }
  const Tensor& operator[](TensorId id) const { return tensors_[row(id)]; }
  const Scope& operator[](ScopeId id) const { return scopes_[row(id)]; }
  Trace operator[](TraceId id) const { return traces_[row(id)]; }

  /// The top-level graphs, such as methods, profiles or dumped steps. If LoadOptions::graph names
  /// one, only that one.
  std::span<const GraphId> entry_graphs() const { return entry_graphs_; }
  /// The first entry graph that has operators, or else the first entry graph. Every model has one.
  GraphId main_graph() const { return main_graph_; }

  /// The nodes that read or capture a value, each once, in file order.
  std::span<const NodeId> users(ValueId id) const {
    return {users_.data() + first_user_[row(id)], users_.data() + first_user_[row(id) + 1]};
  }

  /// A dense tensor's elements: little-endian, row-major, and packed from the lowest bit. Each
  /// string follows its 32-bit length. Throws Error if the bytes are missing.
  std::string read(TensorId id) const;

 private:
  friend class Builder;
  friend struct Storage;
  Model() = default;

  std::shared_ptr<struct Storage> storage_;
  ModelInfo info_;
  GraphId main_graph_ = GraphId::none;
  std::vector<GraphId> entry_graphs_;
  std::vector<Graph> graphs_;
  std::vector<Node> nodes_;
  std::vector<Value> values_;
  std::vector<Tensor> tensors_;
  std::vector<Scope> scopes_;
  std::vector<Trace> traces_;
  std::vector<Diagnostic> diagnostics_;
  /// The users of all values, in compressed sparse row form: `first_user_` has the offsets.
  std::vector<std::uint32_t> first_user_;
  std::vector<NodeId> users_;
  std::vector<bool> is_returned_;
  std::vector<std::uint32_t> diagnostics_by_node_;
};

}  // namespace irlens
