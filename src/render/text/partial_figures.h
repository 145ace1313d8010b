#pragma once

#include <string>
#include <vector>

#include "analysis/cost/statistics.h"
#include "analysis/cost/tally_text.h"

// How all reports write a figure of which a part may be unknown.
namespace irlens::render {

/// A sentence for each reason why a total has a `?`, with the figures that it concerns.
std::vector<std::string> gap_sentences(const Model& model, const Statistics& statistics);

/// `--dim batch=N --dim sequence=N`
std::string dim_options(const std::vector<std::string>& symbols);

}  // namespace irlens::render
