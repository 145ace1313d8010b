#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "irlens/error.h"
#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

/// Thrown where the cut crosses a value that has no stated type.
class UntypedBoundary : public Error {
 public:
  using Error::Error;
};

/// Whether a piece would have an input or output without a type or a rank, which inference may
/// give.
bool cuts_unranked_value(const Model& model, const Selection& selection);

struct OnnxPiece {
  std::string model;
  std::string weights;  ///< Those that were external.
  std::vector<std::string> warnings;
};

/// Nodes and weights are copied as the file has them, so nothing that irlens does not read is lost.
OnnxPiece onnx_piece(const Model& model, const Selection& selection, std::string_view weights_file);

}  // namespace irlens
