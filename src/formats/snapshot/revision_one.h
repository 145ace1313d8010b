#pragma once

#include <string_view>
#include <vector>

#include "irlens/model.h"

// A snapshot of revision 1 lacks some facts and has other names for some. `diff` must not take
// that for a change of the model that the snapshot was made from.
namespace irlens::snapshot_format {

/// Whether revision 1 had no such metadata for this model's format.
bool is_later_metadata(const Model& model, std::string_view key);

/// The same for an attribute of this node.
bool is_later_attribute(const Model& model, const Node& node, std::string_view name);

/// A node's attributes under names that both revisions agree on.
std::vector<Attribute> with_common_names(const Model& model, const Node& node);

/// The same for the entries of a value's quantization.
std::vector<Attribute> with_common_names(Map quantization);

}  // namespace irlens::snapshot_format
