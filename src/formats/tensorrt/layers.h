#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/support/json.h"
#include "formats/support/module_scopes.h"

namespace irlens::tensorrt {

/// A tensor that the engine's caller provides or receives.
struct Binding {
  std::size_t position = 0;
  const Json* details = nullptr;  ///< Since TensorRT 11.
};
using Bindings = std::map<std::string, Binding, std::less<>>;

/// Reads `[ONNX Layer: a]`, several of them parted by a control character or by nothing.
std::vector<Origin> onnx_origins(Builder& builder, std::string_view metadata);

/// Adds the layers of one optimization profile as an entry graph.
void read_layers(Builder& builder, NameScopes& scopes, std::string_view name,
                 std::span<const Json* const> layers, const Bindings& bindings);

}  // namespace irlens::tensorrt
