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

/// Each node's entry graph, operands and results. viewer/flow.js reads it.
Chunk pack_flow(const Model& model);

Chunk chunk_of_json(std::string text);
void add_chunk(std::string& out, std::string_view name, const Chunk& chunk);

/// All the chunks of one model, as HTML. Their names start with the prefix.
std::string chunks_of_model(const Model& original, const DrawOptions& asked,
                            std::string_view prefix);

/// The whole page, with the chunks and anything else in its body.
std::string page_around(std::string_view body, std::string_view title, const DrawOptions& options);

/// The build makes these from viewer/. Digests are SHA-256, in hexadecimal.
extern const std::string_view kViewerBody;
extern const std::string_view kViewerStyle;
extern const std::string_view kViewerScript;
extern const std::string_view kViewerStyleDigest;
extern const std::string_view kViewerScriptDigest;

}  // namespace irlens::render
