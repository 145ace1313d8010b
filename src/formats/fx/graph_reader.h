#pragma once

#include "formats/fx/printout.h"
#include "formats/support/called_graphs.h"

namespace irlens::fx {

/// Gives the same nodes as the adapter of live graphs, as far as the text tells.
void read_function(Builder& builder, CalledGraphs& graphs, const Function& function,
                   GraphDraft& draft);

}  // namespace irlens::fx
