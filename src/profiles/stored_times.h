#pragma once

#include "irlens/model.h"
#include "irlens/selection.h"
#include "model/series.h"

// A profile's times are kept in the metadata of the nodes, so that a snapshot holds them.
namespace irlens {

class Builder;

/// Replaces the times of all nodes, so that those of two runs are never mixed.
void store_times(Builder& builder, const Series& times);

bool has_times(const Model& model);

/// In milliseconds for one run.
void fill_times(Series& series, const Model& model, const Selection& selection);

}  // namespace irlens
