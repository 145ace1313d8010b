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

/// `5.6%`
std::string share_text(double part, double whole);

}  // namespace irlens
