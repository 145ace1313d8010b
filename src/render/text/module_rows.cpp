#include "render/text/module_rows.h"

#include <algorithm>

#include "base/buckets.h"
#include "base/strings.h"
#include "model/dataflow.h"
#include "model/names.h"
#include "render/text/table.h"

namespace irlens::render {

std::vector<ScopeId> modules_in_order(const Model& model,
                                      const std::function<bool(ScopeId)>& is_used) {
  const Buckets<ScopeId> children(model.scopes().size(), [&](auto add) {
    for (const ScopeId id : scope_ids(model)) {
      if (id != ScopeId::root && is_used(id)) add(row(model[id].parent), id);
    }
  });
  std::vector<ScopeId> modules;
  for (std::vector<ScopeId> pending{ScopeId::root}; !pending.empty();) {
    const ScopeId id = pending.back();
    pending.pop_back();
    if (id != ScopeId::root) modules.push_back(id);
    pending.insert(pending.end(), children[row(id)].rbegin(), children[row(id)].rend());
  }
  return modules;
}

std::size_t drop_deep_modules(const Model& model, std::vector<ScopeId>& modules) {
  constexpr std::size_t kMostRows = 60;
  // Levels that are little more than a chain of wrappers say nothing, so the next is always shown.
  constexpr std::size_t kMostBesideChain = 2;
  const auto count_to = [&](std::uint32_t depth) {
    return static_cast<std::size_t>(
        std::ranges::count_if(modules, [&](ScopeId id) { return model[id].depth <= depth; }));
  };
  std::uint32_t depth = 1;
  while (count_to(depth) < modules.size() &&
         (count_to(depth + 1) <= kMostRows || count_to(depth) <= depth + kMostBesideChain)) {
    ++depth;
  }
  return std::erase_if(modules, [&](ScopeId id) { return model[id].depth > depth; });
}

std::string module_cell(const Model& model, ScopeId id, bool has_guessed_nodes) {
  const std::string indent(std::size_t{2} * (model[id].depth - 1), ' ');
  return concat(indent, name_cell(scope_label(model, id)), has_guessed_nodes ? " ~" : "");
}

void write_module_footnotes(std::string& out, const Model& model, std::uint64_t guessed_nodes,
                            std::size_t dropped, bool colour) {
  if (std::ranges::any_of(model.scopes(), &Scope::is_discovered)) {
    write_footnote(out, "~: the file names no such module; irlens found the group in the graph.",
                   colour);
  } else if (guessed_nodes > 0) {
    write_footnote(
        out,
        concat("~: in part a guess. The file names no module for ", counted(guessed_nodes, "node"),
               ", so irlens took that of the neighbours."),
        colour);
  }
  if (dropped > 0) {
    write_footnote(out,
                   concat(counted(dropped, "deeper module"), " not shown; see --scope or --json."),
                   colour);
  }
}

}  // namespace irlens::render
