#pragma once

#include <string>

#include "irlens/model.h"
#include "irlens/selection.h"
#include "render/picture/pictures.h"
#include "share/shareable.h"

namespace irlens::render {

struct MemoryChart {
  /// One `svg` element. It has no style sheet, so a page's security policy lets it be embedded.
  /// What can be clicked has a `data-node` or a `data-value`.
  std::string svg;
  PictureSize size;
};

/// Lifetimes against the order of execution, from the first selected node to the last. Sizes come
/// from `original`, and text from `shown`, which `filter` made. Throws Error if no size is known.
MemoryChart memory_chart(const Model& original, const Model& shown, share::Filter& filter,
                         const Selection& selection);

}  // namespace irlens::render
