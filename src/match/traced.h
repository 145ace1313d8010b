#pragma once

#include "irlens/model.h"
#include "model/stages.h"

namespace irlens {

/// The model traced back through all its earlier stages, as `--from` does it. Each stage is traced
/// to the one before it, so a node gets its counterparts in all of them. See `traced` in
/// irlens/diff.h for one step.
Model traced_through(Model model, Stages earlier);

}  // namespace irlens
