#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "irlens/diff.h"

// The text of a diff. Only the files in wording/ make text, and none of them reads it back.
namespace irlens {

std::string_view to_string(Pair::Change change);

/// `strides [1, 1] → [2, 2]`
std::string to_string(const Difference& difference);

/// `Conv + Relu`, or for many `12 operators`. Constants are left out.
std::string operators_text(const Model& model, const std::vector<NodeId>& nodes);

/// What became of a pair, a line for each difference.
std::vector<std::string> change_lines(const Diff& diff, const Pair& pair);

/// Each kind of change once, the commonest first.
std::vector<std::string> summary_lines(const Diff& diff, bool nodes);

/// What `diff_text` says of the changes, and nothing of what could not be compared.
std::vector<std::string> changes_lines(const Diff& diff, bool nodes);
std::string changes_text(const Diff& diff, bool nodes);

/// One sentence, for a diff that has no changes and is not the same.
std::string unknown_verdict(const Diff& diff);

}  // namespace irlens
