#pragma once

#include <string>

#include "analysis/cost/statistics.h"

namespace irlens {

/// `17.5 k`, `17.5 k + ?` or `?`. Pass an empty `known` for zero; an exact zero gives an empty
/// string.
std::string partial_figure(const std::string& known, bool is_exact);

std::string macs_figure(const Tally& tally);
std::string weights_figure(const Tally& tally);

}  // namespace irlens
