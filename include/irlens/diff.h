#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "irlens/model.h"

namespace irlens {

struct DiffOptions {
  /// List each weight that differs, also where one model has it in float16 or quantized.
  bool weights = false;
  /// Leave the values of weights alone. Scalars, shapes and opaque payloads are still compared.
  bool ignore_weights = false;
  /// The series whose changes the text and the JSON tell, such as `macs`. Time is told whenever
  /// both models have it. A series that changes is no difference in itself.
  std::vector<std::string> series;
};

/// One thing that differs, in words.
struct Difference {
  enum class Kind : std::uint8_t {
    op,
    attribute,
    operand,
    constant,
    weight,
    type,
    placement,
    port,
    order
  };

  Kind kind = Kind::attribute;
  std::string name;
  std::string a;
  std::string b;
  std::optional<double> largest;  ///< For tensors: between two elements in the same place.

  /// The typed values that the text was made from. They are private to irlens.
  struct Facts;
  std::shared_ptr<const Facts> facts;
};

/// How far a weight of the second model is from that of the first, after any dequantizing.
struct WeightChange {
  std::string a;  ///< Its names.
  std::string b;
  std::string type_a;
  std::string type_b;
  double largest = 0;   ///< Infinite where only one side is a NaN, or two strings differ.
  double relative = 0;  ///< The Euclidean norm of the difference, over that of the first.
  std::uint64_t differing = 0;
  std::uint64_t elements = 0;
};

/// Nodes of the first model, and those that they are in the second. Where the models delegate
/// different parts, they may be nodes inside a delegate's payload.
struct Pair {
  enum class Change : std::uint8_t { same, changed, fused, split };

  std::vector<NodeId> a;
  std::vector<NodeId> b;
  Change change = Change::same;
  std::string_view found_by;  ///< One of the words that docs/diff.md lists.
  std::vector<Difference> differences;
  bool is_propagated = false;  ///< Only its types changed, and so did those of an operand.
  bool is_guess = false;       ///< Little shows that these nodes correspond.
  /// The nodes of `a` whose work went into the weights or the factor of a convolution or product.
  std::vector<NodeId> folded;
  /// The integers that `b` computes with, if `a` computes with real numbers.
  ElementType quantized_to = ElementType::unknown;
};

/// One side is `none` for a graph that the other model lacks.
struct GraphDiff {
  GraphId a = GraphId::none;
  GraphId b = GraphId::none;
  std::vector<Pair> pairs;
  std::vector<NodeId> removed;
  std::vector<NodeId> added;
  std::vector<Difference> ports;
  std::vector<Difference> settings;  ///< Of the whole graph, such as a function's defaults.
  bool is_lowered = false;  ///< The differences look like a compiler's work, and not like an edit.
  std::vector<NodeId> folded;  ///< Those of `removed` whose results `b` stores as constants.

  bool is_same() const;
};

/// It refers to both models, which must outlive it.
struct Diff {
  const Model* a = nullptr;
  const Model* b = nullptr;
  DiffOptions options;
  std::vector<GraphDiff> graphs;  ///< The main graphs come first.
  std::vector<WeightChange> weights;
  /// What could not be compared, and may hide a difference, such as a missing weight file.
  std::vector<std::string> unknown;
  /// What was not compared, because the options say so or the files hold no values by nature.
  std::vector<std::string> remarks;

  /// The series that `diff_text` and `diff_json` tell of. The type is private to irlens.
  struct SeriesPair;
  std::vector<std::shared_ptr<const SeriesPair>> series;

  bool has_changes() const;
  /// False too if nothing differs but something is `unknown`.
  bool is_same() const { return !has_changes() && unknown.empty(); }
};

/// Throws Error if the options contradict each other, or name a series that a model cannot give.
Diff diff(const Model& a, const Model& b, const DiffOptions& options = {});

/// The totals of both models, and then each kind of change once. With `nodes`, also a line for each
/// node that it is about.
std::string diff_text(const Diff& diff, bool nodes = false);
std::string diff_json(const Diff& diff);

/// The second model together with what was removed, marked for `draw`. Its lines of changes
/// quote only values that a page may hold, or with `redact` those that a redacted one may. Without
/// that, a redacted drawing has no such lines.
Model merged(const Diff& diff, bool redact = false);

struct PassOptions {
  DiffOptions diff;
  std::string op;  ///< If given, a glob: only the passes that change the number of these.
  bool json = false;
  bool ignore_external_data = false;
  bool nodes = false;  ///< List the nodes behind each change.
  std::string graph;   ///< If given, only this module or compilation.
};

struct PassReport {
  std::string text;
  bool has_changes = false;
  bool has_unknowns = false;  ///< A stage is damaged, or could not be compared in full.
};

/// What each pass did, for a folder of numbered snapshots, an XLA dump, or a log with several
/// graphs.
PassReport diff_passes(const std::filesystem::path& folder, const PassOptions& options = {});

/// The later model, with each node's counterparts in the earlier one noted for `explain`, and with
/// their modules and source lines where it has none. `name` is what to call the earlier one.
Model traced(const Model& later, const Model& earlier, std::string_view name);

}  // namespace irlens
