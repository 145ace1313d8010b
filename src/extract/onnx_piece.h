#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "irlens/error.h"
#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

/// Thrown where the cut crosses a value that has no stated type. Shape inference may give it one.
class UntypedBoundary : public Error {
 public:
  using Error::Error;
};

struct OnnxPiece {
  std::string model;
  std::string weights;  ///< Those that were external.
  std::vector<std::string> warnings;
};

/// Nodes and weights are copied as the file has them, so nothing that irlens does not read is lost.
OnnxPiece onnx_piece(const Model& model, const Selection& selection, std::string_view weights_file);

}  // namespace irlens
