#include "compat/polygraphy/report.h"

#include "model/metadata_keys.h"

namespace irlens::polygraphy {

bool is_engine(const Model& model) {
  return model.info().format.starts_with("tensorrt") && model.info().format != keys::kNetworkFormat;
}

std::string_view model_type(const Model& model) {
  if (is_engine(model)) return "engine";
  return model.info().format == keys::kNetworkFormat ? "onnx" : model.info().format;
}

std::string report(const Model& model, const ReportOptions& options) {
  if (model.info().format == keys::kNetworkFormat) return network_report(model, options);
  return is_engine(model) ? engine_report(model, options) : onnx_report(model, options);
}

}  // namespace irlens::polygraphy
