#pragma once

#include <string>

#include "analysis/delegation/deployment.h"
#include "base/json_writer.h"

// A compiled program's file parts, planned memory and kernels. Writes nothing for other models.
namespace irlens::render {

void write_deployment(std::string& out, const Model& model, const Deployment& deployment,
                      bool colour);
void write_deployment(JsonWriter& json, const Model& model, const Deployment& deployment);

}  // namespace irlens::render
