#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/mlir/custom_forms.h"
#include "formats/mlir/locations.h"
#include "formats/support/graph_draft.h"

namespace irlens::mlir {

/// What the readers of one document's graphs share.
struct Context {
  Context(Builder& target, const Document& parsed, const Backing& backing)
      : builder(target),
        aliases(parsed),
        types(target, aliases),
        attributes(target, parsed, backing, aliases, types),
        locations(target, aliases) {}

  Builder& builder;
  Aliases aliases;
  Types types;
  AttributeReader attributes;
  Locations locations;
  /// The nodes that call a function or load a global, to be linked once all are read.
  std::vector<std::pair<NodeId, std::string>> references;
};

/// Turns regions into graphs. The blocks of a region share one graph, and its terminator gives the
/// graph's outputs instead of being a node.
class GraphReader {
 public:
  explicit GraphReader(Context& context) : context_(context), builder_(context.builder) {}

  /// `arguments` are used if the entry block lists none of its own.
  struct Parameter {
    std::string_view name;
    Type type;
    std::string_view location;
  };
  void read(GraphDraft& draft, std::span<const Block> blocks, std::vector<Parameter> arguments);

  std::vector<Parameter> parameters_in(std::string_view list);

 private:
  struct Definition {
    ValueId first = ValueId::none;
    std::uint32_t count = 1;
    bool is_reached = false;  // False until the text that defines it has been read.
  };
  struct Scope {
    GraphDraft* draft;
    std::unordered_map<std::string_view, Definition> names;
  };
  struct Uses {
    std::vector<Operand> operands;
    std::vector<std::vector<Parameter>> arguments;  // By region.
  };

  const Definition* find(std::string_view name) const;
  ValueId value_named(std::string_view mention);
  ValueId define(std::string_view name, std::uint32_t count);
  void declare_results(const Operation& operation);
  std::vector<ValueId> reach_results(const Operation& operation);
  Uses uses_in(const Operation& operation, const Header& header);
  void set_types(const Operation& operation, const Header& header, const Uses& uses,
                 std::span<const ValueId> results, AttributeList& attributes);
  void make_constant(Node& node, AttributeList& attributes, ValueId result);
  NodeId add_operation(const Operation& operation, const Header& header, std::string_view block);
  void add_regions(NodeId id, const Operation& operation, const Header& header, Uses& uses);
  void add_implied_region(NodeId id, std::string_view op, const Uses& uses);
  void add_returned(const Operation& terminator, std::vector<std::vector<Operand>>& returned);
  void add_block_arguments(const Block& block, const std::vector<Operand>& passed);

  Context& context_;
  Builder& builder_;
  std::vector<Scope> scopes_;
};

bool is_terminator(std::string_view name);

/// The operators of the nodes that a line of the printer's gives.
void for_each_operator_in(std::string_view line,
                          const std::function<void(std::string_view)>& visit);

}  // namespace irlens::mlir
