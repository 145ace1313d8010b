#pragma once

#include <string_view>

#include "formats/support/input.h"
#include "model/builder.h"

// TFLite and LiteRT models, also those that an accelerator's compiler has rewritten.
namespace irlens::tflite {

bool recognises(std::string_view bytes);
Builder read(const Input& input);

}  // namespace irlens::tflite
