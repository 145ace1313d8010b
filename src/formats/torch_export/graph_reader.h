#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "formats/support/graph_draft.h"
#include "formats/torch_export/program.h"

namespace irlens::torch_export {

/// Reads one graph of a program. A graph sees no names but its own.
class GraphReader {
 public:
  GraphReader(Program& program, const Json& graph, const NameTable<Program::Named>& declared,
              GraphDraft draft, unsigned depth);

  GraphId read_whole() &&;
  /// Reads some of the graph's nodes. The values that they read from the rest become inputs, and
  /// those that the rest reads become outputs.
  GraphId read_part(std::span<const Json* const> nodes) &&;

 private:
  struct Known {
    ValueId value = ValueId::none;
    std::size_t uses = 0;
  };

  struct StorageOwner {
    ValueId value;
    bool is_buffer;
  };

  Type type_of(std::string_view name) const;
  ValueId add_input(std::string_view name);
  ValueId use(std::string_view name);
  void read_inputs();
  void read_outputs();
  std::vector<ValueId> read_results(const Json& node);
  void read_node(const Json& json);
  void read_subgraphs(NodeId owner, const std::vector<const Json*>& arguments);
  void read_lowered_module(NodeId owner, std::string_view name, std::string_view text);

  Program& program_;
  Builder& builder_;
  const Json& graph_;
  const NameTable<Program::Named>& declared_;
  GraphDraft draft_;
  unsigned depth_;
  bool is_part_ = false;
  NameTable<Known> known_;
  std::map<std::string_view, StorageOwner> storage_owners_;  // The first weight in each storage.
  std::map<std::string_view, const Json*> subgraphs_;
  std::vector<std::string_view> results_;
  std::vector<std::string_view> names_;
};

}  // namespace irlens::torch_export
