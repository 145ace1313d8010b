#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "irlens/extract.h"
#include "irlens/model.h"

namespace irlens {

struct CompareOptions {
  /// What a run of each model saved; docs/compare.md lists the formats. The second is empty if the
  /// first holds both runs.
  std::array<std::filesystem::path, 2> values;
  /// For those that are ETDumps. By default, the `.bin` file beside each.
  std::array<std::filesystem::path, 2> debug_buffers;
  /// With either, the outputs alone decide: each element must have `|b - a| <= atol + rtol * |a|`.
  std::optional<double> rtol;
  std::optional<double> atol;
  /// What a back end computed in, if that is coarser than the models and the dumps say.
  ElementType precision = ElementType::unknown;
  /// The caller knows that both runs had the same inputs, even if the dumps do not hold them.
  bool has_same_inputs = false;
};

/// How far a value of the second run is from its partner in the first.
struct ValueError {
  ValueId a = ValueId::none;
  ValueId b = ValueId::none;
  bool is_output = false;
  // These four are over the elements that are finite in both. They are empty if there is none, or
  // if the shapes do not fit.
  std::optional<double> largest;
  std::optional<double>
      relative;                  ///< The Euclidean norm of the difference, over that of the first.
  std::optional<double> cosine;  ///< Also empty if one is all zeros.
  std::optional<double> sqnr;    ///< In dB. Infinite if they are equal.
  std::uint64_t non_finite = 0;  ///< Elements that are NaN or infinite in only one.
  std::uint64_t saturated = 0;   ///< Elements of the first that the second's integers cannot hold.
  /// The relative error that its inputs and its element type explain.
  double explained = 0;
  /// The value with the largest error that it is computed from, as an index into `values`.
  std::optional<std::size_t> from;
};

/// Where an error comes in.
struct Culprit {
  NodeId node = NodeId::none;  ///< In the second model's main graph.
  /// All nodes between the compared values around it. If several of them compute, `node` is a
  /// guess.
  std::vector<NodeId> stretch;
  bool is_guess = false;
  std::size_t value = 0;              ///< An index into `values`.
  NodeId counterpart = NodeId::none;  ///< In the first model.
  std::string module;
  std::string source;
  std::string cause;
  std::vector<std::string> changes;  ///< What differs between the two files there.
};

/// It refers to both models, which must outlive it.
struct RunComparison {
  enum class Verdict : std::uint8_t { agree, differ, unknown };

  const Model* a = nullptr;
  const Model* b = nullptr;
  Verdict verdict = Verdict::unknown;
  std::string summary;             ///< One sentence with the verdict and its reason.
  std::vector<Culprit> culprits;   ///< The likeliest first.
  std::vector<ValueError> values;  ///< In the order that the second model computes them.
  std::vector<ValueId> unsure;     ///< Values of the second model whose pairs were left out.
  std::size_t unpaired = 0;        ///< Its dumped values that have no dumped partner.
  std::vector<std::string> notes;

  /// The tensors. The type is private to irlens.
  struct Evidence;
  std::shared_ptr<const Evidence> evidence;
};

/// Compares the values that a run of each model saved. It runs nothing. Throws Error if a dump is
/// damaged, of another model or of other inputs.
RunComparison compare_runs(const Model& a, const Model& b, const CompareOptions& options);

/// With `nodes`, also a line for each value.
std::string comparison_text(const RunComparison& comparison, bool nodes = false);
std::string comparison_json(const RunComparison& comparison);

/// The second model with the errors as series, for `draw`, `stats` and `snapshot`.
Model with_errors(const RunComparison& comparison);

/// Writes the first culprit into a folder, with the inputs that it had and the outputs that it
/// should give.
Extracted reproduce(const RunComparison& comparison, const std::filesystem::path& folder);

}  // namespace irlens
