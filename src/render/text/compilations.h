#pragma once

#include <string>

#include "base/json_writer.h"
#include "model/compilations.h"

namespace irlens::render {

/// Each compilation with its stages and kernels, and then the graph breaks.
void write_compilations(std::string& out, const Model& model, const CompileLog& log, bool colour);

/// Adds `compilations`, `recompilations` and `graph_breaks` to an open object.
void write_compilations(JsonWriter& json, const Model& model, const CompileLog& log);

}  // namespace irlens::render
