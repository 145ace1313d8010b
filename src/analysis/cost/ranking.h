#pragma once

#include <optional>
#include <string>
#include <vector>

#include "irlens/model.h"
#include "irlens/selection.h"
#include "model/series.h"

namespace irlens {

/// The fold of a series over the selected nodes of the graphs in view. What belongs to no node
/// counts if everything is selected.
Figure total(const Model& model, const Series& series, const Selection& selection = {});

/// The selected nodes in view that have a number: the largest first, or for a series that folds by
/// its minimum the smallest first. NaN comes before all.
std::vector<NodeId> ranked_nodes(const Model& model, const Series& series,
                                 const Selection& selection = {});

/// The nodes in view whose whole figure is unknown.
std::vector<NodeId> unknown_nodes(const Model& model, const Series& series);

/// The order of `ranked_nodes`. A figure without a number comes last.
bool ranks_before(const Figure& a, const Figure& b, Fold fold);

/// Whether it makes sense to speak of shares: the numbers add up, and none is negative or infinite.
bool has_shares(const Series& series);

/// `5.6%`
std::string share_text(double part, double whole);

}  // namespace irlens
