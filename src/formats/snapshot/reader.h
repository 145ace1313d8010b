#pragma once

#include "formats/support/json.h"
#include "model/builder.h"

namespace irlens::snapshot_format {

bool recognises(const Json& root);
Builder read(const Json& root);

}  // namespace irlens::snapshot_format
