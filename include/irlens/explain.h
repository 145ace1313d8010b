#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// A node; a value, such as an input or a weight; or a graph, which stands for its outputs.
using Subject = std::variant<NodeId, ValueId, GraphId>;

struct ExplainOptions {
  bool json = false;
  bool colour = false;  ///< Use a terminal's colour codes.
  /// Numbers to show for each node, such as `macs` or `weight_bytes`. Those of a profile and of
  /// `data` are shown without being named.
  std::vector<std::string> series;
  /// A JSON file with the user's own numbers, by node name.
  std::optional<std::filesystem::path> data;
};

/// Takes a node as Query does, the name of an input or a weight, or `output`. Throws Error for an
/// unknown or ambiguous name.
Subject find_subject(const Model& model, const std::string& name);

/// All that the model says about it, and the lines of the listing around it.
std::string explain(const Model& model, Subject subject, const ExplainOptions& options = {});

/// The nodes that come from a line of source, given as `resnet.py:102`. Throws Error if none does.
std::string explain_line(const Model& model, std::string_view place,
                         const ExplainOptions& options = {});

/// For a model that was loaded from a failure bundle: the error, and the node that it came from.
std::string explain_failure(const Model& model, const ExplainOptions& options = {});

}  // namespace irlens
