#pragma once

#include "formats/json.h"
#include "irlens/model.h"

namespace irlens::snapshot_format {

bool recognises(const Json& root);
Model read(const Json& root);

}  // namespace irlens::snapshot_format
