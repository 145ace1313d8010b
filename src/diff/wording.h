#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "irlens/diff.h"

// The text of a diff. The files in wording/ make it from typed facts, and nothing parses it.
namespace irlens {

std::string_view to_string(Pair::Change change);

/// The node itself if it is in that graph, or else the delegate call there that holds it.
NodeId outermost_in(const Model& model, GraphId graph, NodeId id);

/// `strides [1, 1] → [2, 2]`
std::string to_string(const Difference& difference);

/// `Conv + Relu`, or for many `12 operators`. Constants are left out.
std::string operators_text(const Model& model, const std::vector<NodeId>& nodes);

/// One line for each difference of a pair.
std::vector<std::string> change_lines(const Diff& diff, const Pair& pair);

/// One line for each kind of change, the most frequent first, and then the changes of series.
std::vector<std::string> summary_lines(const Diff& diff, bool nodes);

/// `diff_text` without its closing note that more may differ.
std::vector<std::string> changes_lines(const Diff& diff, bool nodes);
std::string changes_text(const Diff& diff, bool nodes);

/// One sentence, for a diff that found no change but could not compare everything.
std::string unknown_verdict(const Diff& diff);

}  // namespace irlens
