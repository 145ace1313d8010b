#pragma once

#include <cstddef>
#include <string>

#include "analysis/cost/timing.h"
#include "analysis/delegation/deployment.h"
#include "base/json_writer.h"

// The parts of reports that only some models have. Each writes nothing for the others.
namespace irlens::render {

void write_deployment(std::string& out, const Model& model, const Deployment& deployment,
                      bool colour);
void write_deployment(JsonWriter& json, const Model& model, const Deployment& deployment);

void write_slowest(std::string& out, const Model& model, const Timing& timing, std::size_t most,
                   bool colour);
void write_slowest(JsonWriter& json, const Model& model, const Timing& timing);

}  // namespace irlens::render
