#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "irlens/model.h"

namespace irlens {

struct DiffOptions {
  /// Compare the values of weights too. Those of scalars and shapes always are.
  bool weights = false;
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
    port
  };

  Kind kind = Kind::attribute;
  std::string name;
  std::string a;
  std::string b;
  std::optional<double> largest;  ///< For a weight: between any two of its elements.
};

/// Nodes of the first model, and those that they are in the second.
struct Pair {
  enum class Change : std::uint8_t { same, changed, fused, split };

  std::vector<NodeId> a;
  std::vector<NodeId> b;
  Change change = Change::same;
  std::string_view found_by;  ///< One of the words that docs/diff.md lists.
  std::vector<Difference> differences;
  bool is_propagated = false;  ///< Only its types changed, and so did those of an operand.
};

/// One side is `none` for a graph that the other model lacks.
struct GraphDiff {
  GraphId a = GraphId::none;
  GraphId b = GraphId::none;
  std::vector<Pair> pairs;
  std::vector<NodeId> removed;
  std::vector<NodeId> added;
  std::vector<Difference> ports;

  bool is_same() const;
};

/// It refers to both models, which must outlive it.
struct Diff {
  const Model* a = nullptr;
  const Model* b = nullptr;
  DiffOptions options;
  std::vector<GraphDiff> graphs;  ///< The main graphs come first.

  bool is_same() const;
};

/// Throws Error if a graph is incomplete, or weights are asked for and cannot be read.
Diff diff(const Model& a, const Model& b, const DiffOptions& options = {});

/// Each kind of change once. With `nodes`, also a line for each node that it is about.
std::string diff_text(const Diff& diff, bool nodes = false);
std::string diff_json(const Diff& diff);

/// The second model together with what was removed, marked for `draw`.
Model merged(const Diff& diff);

struct PassOptions {
  DiffOptions diff;
  std::string op;  ///< If given, a glob: only the passes that change the number of these.
  bool json = false;
};

struct PassReport {
  std::string text;
  bool has_changes = false;
};

/// What each pass did, for a folder of numbered snapshots.
PassReport diff_passes(const std::filesystem::path& folder, const PassOptions& options = {});

/// The later model, with each node's counterparts in the earlier one noted for `explain`, and with
/// their modules and source lines where it has none. `name` is what to call the earlier one.
Model traced(const Model& later, const Model& earlier, std::string_view name);

}  // namespace irlens
