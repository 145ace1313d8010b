#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

enum class DrawFormat { svg, dot, json, png, html };

struct DrawOptions {
  Selection selection;
  /// Every operator as a box, with no module frames.
  bool flat = false;
  /// How many levels of modules to open. By default, as many as stay readable.
  std::optional<unsigned> depth;
  /// Every value as a line of its own: no stubs and no bundles.
  bool all_edges = false;
  /// The nodes and labels that PyTorch's lazy tensors draw. For DOT alone.
  bool lazy_style = false;
  /// For HTML alone: statistics and first values of each weight.
  bool weights = false;
  /// A JSON file of numbers to colour nodes by.
  std::optional<std::filesystem::path> data;
  /// For HTML alone: what to call the model.
  std::string title;
  /// Leave out source code and all trained values. It does not go with `weights`.
  bool redact = false;
  /// What to colour by: a series such as `macs`, `time` or one from `data`, or else `operator`,
  /// `element_type` or `placement`. By default, the first of data, time and placement that there
  /// is.
  std::string colour;
  /// Draw the lifetimes of tensors in place of the graph, or in a page beside it. Not for DOT or
  /// JSON.
  bool memory = false;
};

/// The contents of a picture file. Pictures are made to be shared, so they hold no home folders,
/// and no weights but the smallest. PNG needs `rsvg-convert` on the PATH.
std::string draw(const Model& model, DrawFormat format, const DrawOptions& options = {});

/// Writes a picture, whole or not at all, in the format that the path's extension names.
void draw_to_file(const Model& model, const std::filesystem::path& path,
                  const DrawOptions& options = {});

}  // namespace irlens
