#pragma once

#include "analysis/cost/timing.h"
#include "diagram/diagram.h"

namespace irlens::diagram {

/// Writes its time into each box that has one, and colours all by their share of the slowest's.
void show_times(Diagram& diagram, const Timing& timing);

}  // namespace irlens::diagram
