#pragma once

#include "irlens/model.h"
#include "irlens/selection.h"
#include "model/series.h"

// What `compare` found of a value is kept in its metadata: a map from the name of each series to a
// number.
namespace irlens {

bool has_value_errors(const Model& model);

/// For the series of that name.
void fill_value_errors(Series& series, const Model& model, const Selection& selection);

}  // namespace irlens
