#include "analysis/structure/bindings.h"

#include <algorithm>

#include "analysis/structure/value_text.h"
#include "base/strings.h"

namespace irlens {

Bindings Bindings::enter(const Model& model, const Node& node, GraphId subgraph) const {
  if (model[subgraph].role != Graph::Role::function) return *this;
  Bindings inside;
  const auto bind = [&](std::string_view name, const AttributeValue& value) {
    if (value.as<std::monostate>() != nullptr || value.as<Reference>() != nullptr) return;
    std::erase_if(inside.arguments_, [&](const Attribute& bound) { return bound.name == name; });
    inside.arguments_.push_back({name, value});
  };
  for (const Attribute& fallback : model[subgraph].attributes) bind(fallback.name, fallback.value);
  for (const Attribute& argument : node.attributes) bind(argument.name, resolve(argument.value));
  return inside;
}

AttributeValue Bindings::resolve(const AttributeValue& value) const {
  const auto* reference = value.as<Reference>();
  if (reference == nullptr) return value;
  const auto bound = std::ranges::find(arguments_, reference->name, &Attribute::name);
  return bound == arguments_.end() ? value : bound->value;
}

std::optional<NodeId> ShownBodies::earlier_call(const Model& model, NodeId call, GraphId function,
                                                const Bindings& inside) {
  constexpr std::size_t kMostVariants = 64;
  auto& calls = calls_[function];
  std::string arguments = value_text(model, Map{inside.arguments()}, kWholeValue);
  if (const auto same = calls.find(arguments); same != calls.end()) return same->second;
  if (calls.size() == kMostVariants) return calls.begin()->second;
  calls.emplace(std::move(arguments), call);
  return std::nullopt;
}

}  // namespace irlens
