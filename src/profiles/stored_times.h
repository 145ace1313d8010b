#pragma once

#include "irlens/model.h"
#include "irlens/selection.h"
#include "model/series.h"

// A profile's times are kept in the metadata of the nodes, so that a snapshot holds them.
namespace irlens {

bool has_times(const Model& model);

/// In milliseconds for one run.
void fill_times(Series& series, const Model& model, const Selection& selection);

}  // namespace irlens
