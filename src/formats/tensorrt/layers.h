#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "formats/json.h"
#include "formats/module_scopes.h"

namespace irlens::tensorrt {

/// A tensor that the engine's caller provides or receives.
struct Binding {
  std::size_t position = 0;
  const Json* details = nullptr;  ///< Since TensorRT 11.
};
using Bindings = std::map<std::string, Binding, std::less<>>;

/// Adds the layers of one optimization profile as an entry graph.
void read_layers(Builder& builder, NameScopes& scopes, std::string_view name,
                 std::span<const Json* const> layers, const Bindings& bindings);

}  // namespace irlens::tensorrt
