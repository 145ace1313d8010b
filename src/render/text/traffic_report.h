#pragma once

#include <string>

#include "analysis/cost/statistics.h"
#include "base/json_writer.h"

namespace irlens::render {

/// A line with the total bytes and intensity, and why they are partial.
void write_traffic(std::string& out, const Model& model, const Statistics& statistics, bool colour);

/// Three fields, each null unless it is exact.
void write_traffic(JsonWriter& json, const Traffic& traffic);

}  // namespace irlens::render
