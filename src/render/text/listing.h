#pragma once

#include <string>

#include "irlens/explain.h"

namespace irlens::render {

/// A few lines of the listing, with `>` before the subject's.
std::string listing_around(const Model& model, Subject subject, bool colour);

}  // namespace irlens::render
