#pragma once

#include <span>
#include <string>
#include <vector>

#include "diagram/placement.h"
#include "irlens/draw.h"
#include "model/series.h"
#include "render/explain/facts.h"
#include "render/page/chunk.h"

namespace irlens::render {

/// The labels of facts that the page draws as bars.
constexpr std::string_view kHistogram = "Histogram";
constexpr std::string_view kSampledHistogram = "Histogram of a sample";

using NamedTexts = std::vector<std::pair<std::string_view, std::string>>;
/// A table of two columns, without the rows that have no text.
Fact pairs(std::string_view label, const NamedTexts& rows);

std::vector<Fact> weight_facts(const Model& model, TensorId id, bool reads_values);

/// Packs the text of the details panel, which viewer/details.js reads. Threads may share it.
class DetailsPacker {
 public:
  /// Totals come from the original, since counting may need values that the page leaves out.
  /// The model's own facts rank its nodes by each `measured` series.
  DetailsPacker(const Model& model, const Model& original, const DrawOptions& options,
                std::span<const Series> measured);

  /// The facts about kDetailsPerChunk subjects, from `first` on.
  Chunk subjects(std::uint32_t first) const;
  /// A record with the inputs and outputs of each graph.
  Chunk ports(std::span<const GraphId> graphs) const;
  /// Each module's path and class, and a node in it.
  Chunk modules() const;
  std::size_t count_fallbacks() const;

 private:
  struct Details;
  bool is_shown(NodeId id) const;
  bool is_fallback(NodeId id) const;
  Details of_node(NodeId id) const;
  Details of_value(ValueId id) const;
  Details of_model() const;
  void pack(Chunk& chunk, Details details, std::uint32_t number) const;

  const Model& model_;
  const Model& original_;
  const DrawOptions& options_;
  std::span<const Series> measured_;
  std::vector<bool> in_view_;
  diagram::PlacementStyle placement_;
};

}  // namespace irlens::render
