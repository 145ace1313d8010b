#pragma once

#include <span>
#include <string>

#include "analysis/explain/line_lookup.h"
#include "irlens/explain.h"

// Each question of irlens/explain.h, answered as text and as JSON.
namespace irlens::render {

std::string subject_text(const Model& model, Subject subject, bool colour);
std::string subject_json(const Model& model, Subject subject);

std::string lines_text(const Model& model, std::span<const SourceLine> lines, bool colour);
std::string lines_json(const Model& model, std::span<const SourceLine> lines);

std::string failure_text(const Model& model, Attributes failure, bool colour);
std::string failure_json(const Model& model, Attributes failure);

}  // namespace irlens::render
