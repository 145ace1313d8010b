#include "requests/extract.h"

#include "base/strings.h"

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

Extracted ExtractRequest::run(const Input& input) const {
  const Model& model = *input.model;
  ExtractOptions settings = settings_;
  settings.selection = select(model);
  input.refuse_to_overwrite(output_);
  if (lowercase(output_.extension().string()) == ".onnx")
    input.files.refuse_to_overwrite(output_.string() + ".data");
  return extract(model, output_, settings);
}

}  // namespace irlens::requests
