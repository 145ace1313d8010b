#pragma once

#include <string>

#include "base/json_writer.h"
#include "irlens/diff.h"

// The operators, weight bytes, element types and MACs of both models.
namespace irlens::diffing {

/// One line for each, and then an empty one.
std::string totals_text(const Diff& diff);

void write_totals(JsonWriter& json, const Diff& diff);

}  // namespace irlens::diffing
