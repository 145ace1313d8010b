#pragma once

#include <span>
#include <string>

#include "analysis/explain/line_lookup.h"
#include "irlens/explain.h"
#include "render/text/shown_series.h"

// Each question of irlens/explain.h, answered as text and as JSON.
namespace irlens::render {

std::string subject_text(const Model& model, Subject subject, const ShownSeries& shown,
                         bool colour);
std::string subject_json(const Model& model, Subject subject, const ShownSeries& shown);

std::string lines_text(const Model& model, std::span<const SourceLine> lines,
                       const ShownSeries& shown, bool colour);
std::string lines_json(const Model& model, std::span<const SourceLine> lines,
                       const ShownSeries& shown);

std::string failure_text(const Model& model, Attributes failure, const ShownSeries& shown,
                         bool colour);
std::string failure_json(const Model& model, Attributes failure, const ShownSeries& shown);

}  // namespace irlens::render
