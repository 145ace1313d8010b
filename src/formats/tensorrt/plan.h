#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace irlens::tensorrt {

/// If the bytes are a plan: where it starts. Some exporters put a JSON object in front.
std::optional<std::size_t> plan_start(std::string_view bytes);

/// If the bytes are a plan: its version, and how to open it.
std::optional<std::string> plan_advice(std::string_view bytes);

}  // namespace irlens::tensorrt
