#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "irlens/model.h"

namespace irlens {

/// How often one run of `node` runs `node.subgraphs[which]`. Empty wherever the
/// answer depends on data or irlens cannot prove it.
std::optional<std::uint64_t> trip_count(const Model& model, const Node& node, std::size_t which);

/// The number that XLA notes in a loop's `backend_config`, as `"known_trip_count":{"n":"5"}`. Empty
/// for any other attribute or metadata.
std::optional<std::uint64_t> known_trip_count(const Attribute& entry);

}  // namespace irlens
