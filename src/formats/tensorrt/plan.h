#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace irlens::tensorrt {

/// Where the serialized engine (plan) starts, or empty if the bytes are none. Some exporters put a
/// JSON object in front of it.
std::optional<std::size_t> plan_start(std::string_view bytes);

/// If the bytes are a plan: its version, and how to open it.
std::optional<std::string> plan_advice(std::string_view bytes);

}  // namespace irlens::tensorrt
