#pragma once

#include <string_view>

#include "model/builder.h"
#include "model/stages.h"

// The several graphs of one file: the steps of a log, or a program's methods or profiles.
namespace irlens {

/// One stage for each entry graph, labelled with its name. A stage is the file's model with only
/// that graph in view, so ids mean the same in all stages.
Stages graphs_as_stages(Builder file);

/// Finishes a model as LoadOptions::graph asks: with all its graphs, with one of those stages, or
/// with the nested graph of that name. Throws Error if the choice fits none, or several.
Model choose_graph(Builder file, std::string_view choice);

}  // namespace irlens
