#pragma once

#include <string>
#include <string_view>

#include "irlens/model.h"
#include "irlens/selection.h"

// The output of `polygraphy inspect model`, byte for byte.
namespace irlens::polygraphy {

struct ReportOptions {
  Selection selection;
  bool layers = false;
  bool attrs = false;
  bool weights = false;
};

bool is_engine(const Model& model);

/// The value of Polygraphy's `--model-type` that fits the model.
std::string_view model_type(const Model& model);

/// Whichever of the next three fits the model.
std::string report(const Model& model, const ReportOptions& options);

/// The message that starts `==== TensorRT Network ====`.
std::string network_report(const Model& model, const ReportOptions& options);

/// The message that starts `==== ONNX Model ====`. Other formats get the same layout.
std::string onnx_report(const Model& model, const ReportOptions& options);

/// The message that starts `==== TensorRT Engine ====`, as far as an engine's layers tell.
std::string engine_report(const Model& model, const ReportOptions& options);

/// The message that lists the tensors which give other tensors an unbounded, data-dependent shape.
std::string unbounded_shapes_report(const Model& model);

}  // namespace irlens::polygraphy
