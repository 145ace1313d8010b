#pragma once

#include <string>

#include "irlens/explain.h"
#include "render/text/shown_series.h"

namespace irlens::render {

/// A few lines of the listing, with `>` before the subject's.
std::string listing_around(const Model& model, Subject subject, const ShownSeries& shown,
                           bool colour);

}  // namespace irlens::render
