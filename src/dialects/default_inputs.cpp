#include "dialects/default_inputs.h"

#include "base/strings.h"

namespace irlens {

// Before IR version 4, ONNX had to list every weight as an input, and runtimes keep those fixed.
bool has_default_inputs(const Model& model) {
  constexpr int kFirstWithDefaults = 4;
  std::string_view versions = model.info().format_version;
  if (model.info().format != "onnx" || take_until(versions, " ") != "IR") return true;
  return parse_number<int>(take_until(versions, ",")) >= kFirstWithDefaults;
}

}  // namespace irlens
