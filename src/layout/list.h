#pragma once

#include <optional>

#include "layout/layout.h"

namespace irlens::layout {

/// Boxes with no lines or frames would form one long row. This sets them in columns, to be read
/// downwards. Empty for any other problem, and for a few boxes.
std::optional<Layout> arrange_as_list(const Problem& problem);

}  // namespace irlens::layout
