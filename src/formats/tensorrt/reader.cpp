#include "formats/tensorrt/reader.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/support/graph_draft.h"
#include "formats/support/json_attribute.h"
#include "formats/tensorrt/layers.h"
#include "formats/tensorrt/tensors.h"
#include "model/metadata_keys.h"

namespace irlens::tensorrt {
namespace {

using Layers = std::vector<const Json*>;

std::span<const Json> binding_list(const Json& root) {
  const auto tensors = array_member(root, "I/O Tensors");
  return tensors.empty() ? array_member(root, "Bindings") : tensors;
}

std::string_view name_of(const Json& json) {
  return json.IsString() ? as_string(json, "") : string_member(json, "Name");
}

// Before TensorRT 10 the bindings are listed again for each profile.
Bindings read_bindings(const Json& root) {
  Bindings bindings;
  for (const Json& json : binding_list(root)) {
    bindings.try_emplace(without_profile(name_of(json)),
                         Binding{bindings.size(), json.IsObject() ? &json : nullptr});
  }
  return bindings;
}

std::optional<std::size_t> stated_profile(const Json& layer) {
  if (const auto profile = profile_in(name_of(layer))) return profile;
  for (const char* key : {"Inputs", "Outputs"}) {
    for (const Json& tensor : array_member(layer, key)) {
      if (const auto profile = profile_in(name_of(tensor))) return profile;
    }
  }
  return std::nullopt;
}

// The layers of each profile follow those of the one before, but Myelin's layers do not name their
// profile. At a change of profile, the unnamed layers after the last one that wrote a binding
// belong to the new profile.
std::map<std::size_t, Layers> layers_by_profile(std::span<const Json> layers,
                                                const Bindings& bindings) {
  const auto writes_binding = [&](const Json* layer) {
    return std::ranges::any_of(array_member(*layer, "Outputs"), [&](const Json& tensor) {
      return bindings.contains(without_profile(name_of(tensor)));
    });
  };
  std::map<std::size_t, Layers> profiles;
  std::size_t current = 0;
  for (const Json& layer : layers) {
    const auto stated = stated_profile(layer);
    if (stated && stated != current && !profiles.contains(*stated) && profiles.contains(current)) {
      Layers& before = profiles[current];
      const auto last = std::ranges::find_if(
          before.rbegin(), before.rend(),
          [&](const Json* earlier) { return writes_binding(earlier) || stated_profile(*earlier); });
      if (last != before.rend()) {
        profiles[*stated].assign(last.base(), before.end());
        before.erase(last.base(), before.end());
      }
    }
    current = stated.value_or(current);
    profiles[current].push_back(&layer);
  }
  if (profiles.empty()) profiles[0];
  return profiles;
}

// For each profile, each input's smallest, optimal and largest shape.
List read_shape_ranges(Builder& builder, const Json& root) {
  std::vector<std::vector<Attribute>> profiles;
  for (const Json& tensor : binding_list(root)) {
    for (std::size_t index = 0; const Json& info : array_member(tensor, "ProfileInfo")) {
      profiles.resize(std::max(profiles.size(), ++index));
      if (member(info, "MinShape") == nullptr) continue;
      const List shapes =
          list_of(builder, std::array{"MinShape", "OptShape", "MaxShape"},
                  [&](const char* key) { return json_attribute(builder, required(info, key)); });
      profiles[index - 1].push_back({builder.copy(name_of(tensor)), shapes});
    }
  }
  return list_of(builder, profiles,
                 [&](const std::vector<Attribute>& ranges) { return Map{builder.copy(ranges)}; });
}

std::vector<GraphId> read_engine(Builder& builder, const Json& root, std::string_view engine) {
  const auto layers = as_array(required(root, "Layers"), "Layers");
  const Bindings bindings = read_bindings(root);
  NameScopes scopes(builder);
  std::vector<GraphId> graphs;
  const auto profiles = layers_by_profile(layers, bindings);
  for (const auto& [number, members] : profiles) {
    std::string name(engine);
    if (name.empty() || profiles.size() > 1)
      append(name, name.empty() ? "" : "_", "profile", number);
    graphs.push_back(static_cast<GraphId>(builder.model().graphs().size()));
    read_layers(builder, scopes, name, members, bindings);
  }
  const bool has_only_names = std::ranges::any_of(layers, &Json::IsString);
  if (has_only_names) {
    builder.warn_incomplete(
        "the file holds only the layers' names, so there are no edges; build the engine with "
        "--profilingVerbosity=detailed and export its layers again");
  }
  std::vector<std::string_view> names(bindings.size());
  for (const auto& [name, binding] : bindings) names[binding.position] = builder.copy(name);
  ModelInfo& info = builder.info();
  info.format = "tensorrt-json";
  if (has_only_names || info.format_version.empty())
    info.format_version = has_only_names ? "names only" : "detailed";
  Attributes& metadata = engine.empty() ? info.metadata : builder[graphs[0]].metadata;
  builder.extend(metadata, keys::kBindings, list_of(builder, names, std::identity()));
  if (const List ranges = read_shape_ranges(builder, root); !ranges.items.empty()) {
    builder.extend(metadata, keys::kProfiles, ranges);
  }
  return graphs;
}

}  // namespace

bool recognises_json(const Json& root) { return member(root, "Layers") != nullptr; }

std::vector<GraphId> add_engine(Builder& builder, const Json& root, std::string_view name) {
  try {
    return read_engine(builder, root, name);
  } catch (const Error& error) {
    fail("these TensorRT layers are damaged: {}; export them again", error.what());
  }
}

Builder read_json(const Json& root) {
  Builder builder;
  add_engine(builder, root, {});
  return builder;
}

}  // namespace irlens::tensorrt
