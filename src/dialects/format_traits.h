#pragma once

#include <cstdint>

#include "irlens/model.h"

namespace irlens {

/// Whose operators the nodes of a format are. Their attributes mean what that set's schemas say.
enum class OperatorSet : std::uint8_t {
  unknown,
  onnx,
  torch,
  hlo,
  tflite,
  tosa,
  cutlass,
  tensorrt_network,
  tensorrt_engine,
  mlir,
};

/// What differs between formats and cannot be seen in a model's nodes and values. The defaults are
/// for a format that has no row in format_traits.cpp, such as the graph of an embedder.
struct FormatTraits {
  /// What the entry graphs of a model are, if it has several.
  enum class Entries : std::uint8_t {
    methods,   ///< Separate parts of one program.
    stages,    ///< One program at several stages of lowering, named `stage/method`.
    profiles,  ///< One network for several optimization profiles.
  };
  /// Whether the values that are marked as weights are all the weights.
  enum class Weights : std::uint8_t {
    marked,
    may_be_inputs,  ///< Some graphs hold their weights, and others take all of them as inputs.
    unmarked,       ///< A weight looks like any other input or attribute.
  };
  /// Where users and exporters can add metadata under keys of their own. Any format may have such
  /// metadata on the model itself.
  enum class UserMetadata : std::uint8_t {
    anywhere,     ///< Next to the keys that the format defines.
    only,         ///< The format defines no keys; only a value's quantization is the reader's.
    on_nodes,     ///< Graphs and values have only keys that the format defines.
    unsupported,  ///< The format defines every key.
  };

  OperatorSet operators = OperatorSet::unknown;
  Entries entries = Entries::methods;
  Weights weights = Weights::marked;
  UserMetadata user_metadata = UserMetadata::anywhere;

  // Execution.

  /// A node must come after those that it reads from. Otherwise the edges give the order, or the
  /// reader has sorted the nodes.
  bool runs_in_file_order = false;
  /// No node has a side effect, so the order of independent nodes does not matter.
  bool is_pure_dataflow = false;
  /// The only state is in variables and tables, which a subgraph can reach by name. There are no
  /// global modes such as autocast.
  bool keeps_state_in_resources = false;
  /// An operator that irlens does not know writes only its results.
  bool custom_operators_are_pure = false;
  /// Loops and branches are stored as jumps, from which the reader rebuilds `loop` and `cond`.
  bool control_flow_is_jumps = false;
  /// Nodes may call Python functions and modules instead of ATen's operators.
  bool may_call_python = false;
  /// A called module is given by its name, without its class or its settings.
  bool modules_have_only_names = false;
  /// A graph is one small expression, in which every attribute and operand position matters.
  bool is_expression_tree = false;

  // Names.

  /// Callers pass the inputs and outputs of an entry graph by name, and not by position.
  bool binds_ports_by_name = false;
  /// Values have no names in the file, so the reader names them by their index.
  bool values_are_numbered = false;
  /// A node is named after the node of the source model that it was made from.
  bool nodes_keep_source_names = false;
  /// A name such as `val_17` stays with its weight when a tool rewrites the model.
  bool weight_names_are_stable = false;
  /// A node in a subgraph may not define a name that a graph around it has already defined.
  bool forbids_shadowing = false;
  /// Operands count by position. Only some ways to print a node give them names, such as `ins`.
  bool operand_names_are_labels = false;
  // Types.

  /// A symbolic dimension is only a name, even if it looks like an expression such as `n + 1`.
  bool symbols_are_plain_names = false;
  /// Two types that are spelled differently are different.
  bool has_canonical_type_spelling = false;
  /// Strides and devices are left out only where they are the default ones.
  bool records_strides_and_devices = false;
  /// `--shape-inference` can fill in the types that the file leaves out.
  bool supports_shape_inference = false;
  /// Sizes are recorded only if the model was built with detailed profiling.
  bool shapes_need_detailed_profiling = false;

  // Attributes and weights.

  /// An attribute holds a subgraph itself, so a text attribute never refers to one by name.
  bool attributes_hold_subgraphs = false;
  /// Attributes hold tensors and tables in full, such as a constant's value or an ensemble's trees.
  bool attributes_hold_weights = false;
  /// Weights are inside layers, and only some kinds of layer list theirs.
  bool layers_hide_weights = false;
  /// Trained weights are constants like any other.
  bool constants_are_weights = false;
  /// A function's attributes are its own settings, and not defaults for its calls.
  bool functions_have_settings = false;
  /// A node's attributes may be undecoded, as one tensor without data that is called `properties`.
  bool has_undecoded_properties = false;  /// The file has weights and no program.
  bool holds_only_weights = false;

  // Deployment.

  /// Parts of the model can be delegated to backends, so having no delegate is worth reporting.
  bool supports_delegates = false;
  /// The file gives the size of its arenas, and an upper bound for every dynamic size.
  bool plans_memory = false;
  /// `--etrecord` can add the source lines, and the operators that were delegated.
  bool accepts_etrecord = false;
};

/// Costs a few comparisons of short strings, and allocates nothing.
const FormatTraits& traits_of(const Model& model);

/// Whether the names, attributes and metadata of two models can be compared as they are.
inline bool have_same_format(const Model& a, const Model& b) {
  return a.info().format == b.info().format;
}

}  // namespace irlens
