#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "irlens/model.h"

// The rows of a table with one row for each module.
namespace irlens::render {

/// The modules for which `is_used` holds, each before those inside it. It must also hold for the
/// modules around a used one.
std::vector<ScopeId> modules_in_order(const Model& model,
                                      const std::function<bool(ScopeId)>& is_used);

/// Drops the deepest levels if the table would be long, and returns how many modules it dropped.
std::size_t drop_deep_modules(const Model& model, std::vector<ScopeId>& modules);

/// The indented name, with `~` if irlens guessed that some nodes are in the module.
std::string module_cell(const Model& model, ScopeId id, bool has_guessed_nodes);

/// Explains the `~` and the dropped modules, if there are any.
void write_module_footnotes(std::string& out, const Model& model, std::uint64_t guessed_nodes,
                            std::size_t dropped, bool colour);

}  // namespace irlens::render
