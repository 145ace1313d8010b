#pragma once

#include <string>

#include "base/json_writer.h"
#include "irlens/model.h"

// The part of `irlens stats` that is about activation memory. It ignores any selection.
namespace irlens::render {

void write_peak(std::string& out, const Model& model, bool colour);

/// Writes the fields `peak_bytes` and `memory`.
void write_peak(JsonWriter& json, const Model& model);

}  // namespace irlens::render
