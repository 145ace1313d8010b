#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// Which nodes to work on. The selection is the union of `nodes`, `around` and `between`, or the
/// whole model if all three are empty. `ops` and `scopes` then filter it.
/// A node is given by its name, the name of one of its results, or its index: `12`, `#12`, or
/// `#3/then_branch/0` inside a subgraph.
struct Query {
  std::vector<std::string> nodes;  ///< Also takes name globs, and ranges such as `10..20`.
  std::vector<std::string> around;
  unsigned radius = 1;
  std::vector<std::pair<std::string, std::string>> between;
  std::vector<std::string>
      ops;  ///< Patterns, as in CheckOptions: `add`, `aten.add.Tensor`, `conv*`.
  std::vector<std::string> scopes;  ///< Module paths, suffixes of paths, or globs.
};

/// A set of one model's nodes. By default, all of them.
class Selection {
 public:
  Selection() = default;
  /// Throws Error for an unknown or ambiguous name, and if nothing matches.
  Selection(const Model& model, const Query& query);

  bool is_everything() const { return states_.empty(); }
  bool contains(NodeId id) const { return is_everything() || states_[row(id)] >= State::selected; }
  /// Whether it is selected or has a selected node inside.
  bool shows(NodeId id) const { return is_everything() || states_[row(id)] != State::omitted; }
  /// Whether the query is centred on it.
  bool is_focus(NodeId id) const { return !is_everything() && states_[row(id)] == State::focus; }

 private:
  enum class State : std::uint8_t { omitted, encloses, selected, focus };
  std::vector<State> states_;
};

}  // namespace irlens
