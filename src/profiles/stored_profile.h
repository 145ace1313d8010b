#pragma once

#include <string_view>

#include "irlens/model.h"
#include "irlens/selection.h"
#include "model/series.h"
#include "profiles/profile.h"

// A profile is kept in the metadata of the model and its nodes, so that a snapshot holds it.
namespace irlens {

class Builder;

/// Replaces all that an earlier profile stored, so that two runs are never mixed.
void store_profile(Builder& builder, const Profile& profile);

/// `key` is keys::kTime or keys::kCycles.
bool has_measured(const Model& model, std::string_view key);
void fill_measured(Series& series, const Model& model, const Selection& selection,
                   std::string_view key);

/// See Profile::placement_gap.
std::string_view placement_gap_of(const Model& model);

}  // namespace irlens
