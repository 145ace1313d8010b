#pragma once

#include "irlens/model.h"
#include "irlens/selection.h"
#include "model/metadata_keys.h"
#include "model/series.h"

// What `compare` found of a value is kept in its metadata: a map from the name of each series to a
// number.
namespace irlens {

bool has_value_errors(const Model& model);

/// For the series of that name.
void fill_value_errors(Series& series, const Model& model, const Selection& selection);

/// How the warnings start with which `compare` marks its culprits.
constexpr std::string_view kCulprit = "the error comes in here";
constexpr std::string_view kLikelyCulprit = "the error may come in here";

inline bool is_culprit(const Model& model, const Diagnostic& diagnostic) {
  return find<bool>(model.info().metadata, keys::kErrors) != nullptr &&
         (diagnostic.message.find(kCulprit) != std::string::npos ||
          diagnostic.message.find(kLikelyCulprit) != std::string::npos);
}

}  // namespace irlens
