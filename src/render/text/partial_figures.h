#pragma once

#include <string>
#include <vector>

#include "analysis/cost/statistics.h"

// How all reports write a figure of which a part may be unknown.
namespace irlens::render {

/// `17.5 k`, `17.5 k + ?` or `?`. Pass an empty `known` for zero; an exact zero gives an empty
/// string.
std::string partial_figure(const std::string& known, bool is_exact);

std::string macs_figure(const Tally& tally);
std::string weights_figure(const Tally& tally);

/// A sentence for each reason why a total has a `?`, with the figures that it concerns.
std::vector<std::string> gap_sentences(const Model& model, const Statistics& statistics);

/// `--dim batch=N --dim sequence=N`
std::string dim_options(const std::vector<std::string>& symbols);

}  // namespace irlens::render
