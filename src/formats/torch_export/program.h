#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/name_table.h"
#include "formats/support/json.h"
#include "formats/torch_export/provenance.h"
#include "formats/torch_export/types.h"
#include "model/builder.h"

namespace irlens::torch_export {

struct Weight {
  TensorId tensor = TensorId::none;
  const Json* meta = nullptr;  ///< The TensorMeta that it is loaded by, if the archive has one.
  std::string_view storage;    ///< The entry that holds it, and perhaps others.
  /// torch gives all weights of a storage the element type of the first. Set if that is another.
  ElementType loaded_as = ElementType::unknown;
};

/// Finds the tensor behind a parameter, buffer or constant, by its name in the module.
using WeightFinder = std::function<Weight(std::string_view target, const Type& type)>;

/// For weights that are stored as pickles, which are never opened.
WeightFinder pickled_weights(Builder& builder);

/// The state that all programs of one model share while they are read.
struct Context {
  explicit Context(Builder& b) : builder(b), types(b), provenance(b) {}

  Builder& builder;
  TypeReader types;
  Provenance provenance;
};

/// Reads the JSON of one ExportedProgram, which must outlive it.
class Program {
 public:
  Program(Context& context, const Json& root, WeightFinder find_weight);

  /// `schema 8.15`
  std::string version() const;
  /// `torch 2.10.0`, or nothing.
  std::string producer() const;
  const Json& graph() const { return graph_; }

  GraphId read(std::string_view name, Graph::Role role = Graph::Role::entry,
               NodeId parent = NodeId::none, unsigned depth = 0);

  /// Some nodes of one of its graphs, as the payload of `parent`.
  GraphId read_part(const Json& graph, std::span<const Json* const> nodes, std::string_view name,
                    NodeId parent);

 private:
  friend class GraphReader;

  struct Stored {
    std::string_view kind;
    std::string_view target;
  };
  // What a graph says about each of its names.
  struct Named {
    Type type;
    const Json* tensor = nullptr;  // Its TensorMeta.
    std::size_t uses = 0;
  };

  NameTable<Named> declared_in(const Json& graph);
  Map symbol_ranges();
  std::string_view constant_input_name(std::size_t position) const;
  void describe_outputs(GraphId id);
  void describe_calling_convention(GraphId id);

  Context& context_;
  const Json& root_;
  const Json& graph_;
  const Json& signature_;
  WeightFinder find_weight_;
  NameTable<Stored> stored_;
  NameTable<std::string_view> inputs_by_target_;
  std::map<const Json*, NameTable<Named>> counted_;
};

}  // namespace irlens::torch_export
