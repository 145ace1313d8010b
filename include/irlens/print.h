#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

struct PrintOptions {
  Selection selection;
  bool attributes = false;
  bool weights = false;
  bool colour = false;  ///< Use a terminal's colour codes.
  bool source = false;  ///< List each node's source line and the nodes that it was made from.
  bool redact = false;  ///< For a snapshot alone: leave out source code and all trained values.
  /// Numbers to show for each node, such as `macs` or `weight_bytes`. Those of a profile and of
  /// `data` are shown without being named.
  std::vector<std::string> series;
  /// A JSON file with the user's own numbers, by node name.
  std::optional<std::filesystem::path> data;
};

/// One screen about the model.
std::string summary(const Model& model, const PrintOptions& options = {});

/// One line for each node.
std::string listing(const Model& model, const PrintOptions& options = {});

/// The graphs in the notation of PyTorch's lazy tensors: `%3 = [Float[2]] aten::add(%1, %2.0)`.
std::string lazy_listing(const Model& model, const PrintOptions& options = {});

/// The computation as its backend prints it. Throws Error unless the model was made with one.
std::string backend_text(const Model& model);

/// Tables by operator, element type and module. With `weights`, statistics of their values too.
std::string stats(const Model& model, const PrintOptions& options = {});
std::string stats_json(const Model& model, const PrintOptions& options = {});

/// Versioned JSON that `load` reads back. Holds all but the smallest tensors only with `weights`.
std::string snapshot(const Model& model, const PrintOptions& options = {});

}  // namespace irlens
