#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace irlens::tensorrt {

/// If the bytes are a serialized engine, which only TensorRT can open: how to get its layers.
std::optional<std::string> plan_advice(std::string_view bytes);

}  // namespace irlens::tensorrt
