#pragma once

#include <string>

#include "base/json_writer.h"
#include "irlens/selection.h"

// Statistics of the values of each weight that the selection reads.
namespace irlens::render {

void write_weights(std::string& out, const Model& model, const Selection& selection, bool colour);
void write_weights(JsonWriter& json, const Model& model, const Selection& selection);

}  // namespace irlens::render
