#pragma once

#include <string>

#include "irlens/draw.h"
#include "model/stages.h"

namespace irlens::render {

/// One HTML file that holds the viewer and what may be shared of the model.
std::string to_page(const Model& original, const DrawOptions& options);

/// The same with a list of the passes that changed something, to step through.
std::string to_page(Stages& stages, const DrawOptions& options);

}  // namespace irlens::render
