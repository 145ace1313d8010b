#pragma once

#include <string>

#include "irlens/draw.h"

namespace irlens::render {

/// One HTML file that holds the viewer and the model.
std::string to_page(const Model& model, const DrawOptions& options);

}  // namespace irlens::render
