#include "requests/extract.h"

#include <optional>

#include "base/fail.h"
#include "base/strings.h"
#include "extract/onnx_piece.h"
#include "irlens/load.h"

namespace irlens::requests {

Options ExtractRequest::own_options() {
  return {
      Option("-o,--output OUT", &output_,
             "Ends in .onnx or .json; or a folder, for a .pte's payloads")
          .required(),
      Option("--weights", &settings_.weights,
             "Write weights: into a folder as .npy files, or into the snapshot")
          .excludes("redact"),
      {"--redact", &settings_.redact,
       "For a snapshot: leave out source code and all trained values"},
  };
}

// If inference fails, the piece is still written where it can be: ONNX needs an element type for
// each input and output, but runs without their ranks.
Extracted ExtractRequest::write_with_inferred_types(const Model& model,
                                                    const Selection& selection) const {
  std::optional<Model> inferred;
  std::string outcome = "onnx cannot infer it";
  try {
    const std::string onnx = onnx_for_inference(model);
    Converted converted =
        caller().convert({.content = onnx, .shape_inference = true, .ranks = true});
    inferred =
        load_bytes(std::get<std::string>(std::move(converted)), {.ignore_external_data = true});
  } catch (const Error& error) {
    outcome = concat("inferring it failed: ", error.what());
  }
  try {
    return write_onnx_piece(model, inferred ? *inferred : model, selection, output_);
  } catch (const UntypedBoundary& untyped) {
    fail("{}, and {}", untyped.what(), outcome);
  }
}

Extracted ExtractRequest::run(const Input& input) const {
  const Model& model = *input.model;
  ExtractOptions settings = settings_;
  settings.selection = select(model);
  input.refuse_to_overwrite(output_);
  if (lowercase(output_.extension().string()) == ".onnx") {
    input.files.refuse_to_overwrite(output_.string() + ".data");
    if (!settings.redact && cuts_unranked_value(model, settings.selection))
      return write_with_inferred_types(model, settings.selection);
  }
  return extract(model, output_, settings);
}

}  // namespace irlens::requests
