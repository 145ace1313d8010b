#pragma once

#include "analysis/cost/costs.h"
#include "model/series.h"

namespace irlens {

// Each is defined in a file of its own. It sets the figures of the nodes or of the values that the
// selection covers, and says in `gaps` why some are partial.
using FillSeries = void(Series&, Costs&);
FillSeries fill_macs, fill_weight_bytes, fill_activation_bytes, fill_bytes_read, fill_bytes_written,
    fill_intensity, fill_macs_per_second, fill_bytes_per_second;

}  // namespace irlens
