#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "diagram/colouring_table.h"
#include "diagram/diagram.h"
#include "irlens/explain.h"
#include "render/page/chunk.h"

// The chunks of data in a page. A subject is what a reader can select, and subjects are numbered in
// one sequence: nodes, then values, then the whole model.
namespace irlens::render {

constexpr std::uint32_t kDetailsPerChunk = 1024;

inline std::uint32_t subject_number(const Model& /*model*/, NodeId id) { return row(id); }
inline std::uint32_t subject_number(const Model& model, ValueId id) {
  return id == ValueId::none ? UINT32_MAX
                             : static_cast<std::uint32_t>(model.nodes().size() + row(id));
}
inline std::uint32_t model_number(const Model& model) {
  return static_cast<std::uint32_t>(model.nodes().size() + model.values().size());
}
/// A graph stands for the whole model.
std::uint32_t subject_number(const Model& model, Subject subject);

struct PageColours {
  diagram::ColouringTable::Menu menu;
  std::vector<diagram::Colours> palette;  ///< Grows as scenes are packed.
};

/// Boxes and the plan of each frame. viewer/scene.js and viewer/cluster.js read it.
Chunk pack_scene(const Model& model, const diagram::Diagram& diagram, PageColours& colours);

/// The facts about kDetailsPerChunk subjects, from `first` on. viewer/details.js reads them.
/// Totals come from the original, since counting may need values that the page leaves out.
/// The model's own facts rank its nodes by each `measured` series.
Chunk pack_details(const Model& model, const Model& original, const DrawOptions& options,
                   std::span<const Series> measured, std::uint32_t first);

/// Each node's entry graph, operands and results. viewer/flow.js reads it.
Chunk pack_flow(const Model& model);

/// The build makes these from viewer/. Digests are SHA-256, in hexadecimal.
extern const std::string_view kViewerBody;
extern const std::string_view kViewerStyle;
extern const std::string_view kViewerScript;
extern const std::string_view kViewerStyleDigest;
extern const std::string_view kViewerScriptDigest;

}  // namespace irlens::render
