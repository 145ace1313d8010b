#include "formats/torch_export/program.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/graph_draft.h"
#include "formats/support/json_attribute.h"
#include "formats/torch_export/arguments.h"
#include "formats/torch_export/graph_reader.h"
#include "formats/torch_export/tree_spec.h"
#include "model/metadata_keys.h"

namespace irlens::torch_export {
namespace {

constexpr std::int64_t kNewestSchema = 8;

constexpr std::pair<const char*, Type> kSymbolicValues[] = {
    {"sym_int_values", {Type::Kind::tensor, ElementType::int64, true, "SymInt"}},
    {"sym_bool_values", {Type::Kind::tensor, ElementType::boolean, true, "SymBool"}},
    {"sym_float_values", {Type::Kind::tensor, ElementType::float64, true, "SymFloat"}},
};

// Before there were input specs, a signature mapped the names of inputs to those in the module.
constexpr std::pair<const char*, std::string_view> kEarlyMaps[] = {
    {"inputs_to_parameters", "parameter"}, {"inputs_to_buffers", "buffer"}};

// A spec has an `arg`, and may name its target in a key such as `buffer_name`.
std::string_view target_of(const Json& spec) {
  for (const auto& entry : as_object(spec, "spec")) {
    const std::string_view key = as_string(entry.name, "");
    if (key.ends_with("_name")) return as_string(entry.value, key);
  }
  return {};
}

std::int64_t major_version(const Json& root) {
  const Json* version = member(root, "schema_version");
  if (version == nullptr) return 0;
  return as_integer(version->IsObject() ? required(*version, "major") : *version, "schema_version");
}

std::vector<std::string_view> operand_names(const Json& node) {
  std::vector<std::string_view> names;
  for (const Json& input : array_member(node, "inputs"))
    collect_references(required(input, "arg"), names);
  return names;
}

}  // namespace

WeightFinder pickled_weights(Builder& builder) {
  return [&builder](std::string_view, const Type& type) {
    return Weight{builder.add(Tensor{.type = type}, TensorData::absent(MissingCause::pickled))};
  };
}

Program::Program(Context& context, const Json& root, WeightFinder find_weight)
    : context_(context),
      root_(root),
      graph_(required(required(root, "graph_module"), "graph")),
      signature_(required(required(root, "graph_module"), "signature")),
      find_weight_(std::move(find_weight)) {
  for (const Json& spec : array_member(signature_, "input_specs")) {
    const UnionMember variant(spec);
    if (variant.tag == "parameter" || variant.tag == "buffer" || variant.tag == "tensor_constant") {
      const std::string_view input = string_member(required(*variant.content, "arg"), "name");
      stored_[input] = {variant.tag, target_of(*variant.content)};
      inputs_by_target_[target_of(*variant.content)] = input;
    }
  }
  for (const auto& [key, kind] : kEarlyMaps) {
    for (const auto& entry : object_member(signature_, key)) {
      stored_[as_string(entry.name, key)] = {kind, as_string(entry.value, key)};
    }
  }
}

std::string Program::version() const {
  const Json* version = member(root_, "schema_version");
  if (version == nullptr) return {};
  const Json* minor = member(*version, "minor");
  return concat("schema ", major_version(root_),
                minor == nullptr ? "" : concat('.', as_integer(*minor, "minor")));
}

std::string Program::producer() const {
  const std::string_view version = string_member(root_, "torch_version");
  return version.empty() ? "" : concat("torch ", version);
}

NameTable<Program::Named> Program::declared_in(const Json& graph) {
  NameTable<Named> names;
  const auto tensors = object_member(graph, "tensor_values");
  names.reserve(tensors.size());
  for (const auto& entry : tensors) {
    const Json* wrapped = member(entry.value, "meta");  // As the earliest files have it.
    const Json& tensor = wrapped != nullptr ? *wrapped : entry.value;
    names[as_string(entry.name, "")] = {context_.types.tensor(tensor), &tensor};
  }
  for (const auto& [key, type] : kSymbolicValues) {
    for (const auto& entry : object_member(graph, key))
      names[as_string(entry.name, "")].type = type;
  }
  for (const auto& entry : object_member(graph, "custom_obj_values")) {
    names[as_string(entry.name, "")].type = {
        .kind = Type::Kind::opaque,
        .spelling = context_.builder.copy(string_member(entry.value, "class_fqn"))};
  }
  return names;
}

Map Program::symbol_ranges() {
  Builder& builder = context_.builder;
  std::vector<Attribute> ranges;
  for (const auto& entry : object_member(root_, "range_constraints")) {
    const auto bounds = list_of(builder, std::array{"min_val", "max_val"}, [&](const char* key) {
      const Json* bound = member(entry.value, key);
      return bound == nullptr ? AttributeValue() : json_attribute(builder, *bound);
    });
    ranges.push_back({builder.copy(as_string(entry.name, "")), bounds});
  }
  return {builder.copy(ranges)};
}

std::string_view Program::constant_input_name(std::size_t position) const {
  const auto specs = array_member(signature_, "input_specs");
  if (position >= specs.size()) return {};
  const UnionMember variant(specs[position]);
  return variant.tag == "constant_input" ? string_member(*variant.content, "name") : "";
}

void Program::describe_outputs(GraphId id) {
  Builder& builder = context_.builder;
  const auto specs = array_member(signature_, "output_specs");
  const std::span<const Port> outputs = builder[id].outputs;
  for (std::size_t i = 0; specs.size() == outputs.size() && i < specs.size(); ++i) {
    const UnionMember variant(specs[i]);
    if (variant.tag == "user_output") continue;
    Attributes& metadata = builder[outputs[i].value].metadata;
    const std::string_view target = target_of(*variant.content);
    if (find<std::string_view>(metadata, keys::kRole) == nullptr)
      builder.extend(metadata, keys::kRole,
                     builder.copy(trimmed(concat(variant.tag, ' ', target))));
    if (!variant.tag.ends_with("_mutation")) continue;
    const std::string_view* input =
        variant.tag == "user_input_mutation" ? nullptr : inputs_by_target_.find(target);
    builder.extend(metadata, "written_to",
                   Reference{builder.copy(input == nullptr ? target : *input)});
  }
}

// How a caller's arguments become the graph's inputs, and its outputs the caller's result.
void Program::describe_calling_convention(GraphId id) {
  Builder& builder = context_.builder;
  const auto modules = array_member(required(root_, "graph_module"), "module_call_graph");
  const Json* signature = modules.empty() ? nullptr : member(modules.front(), "signature");
  for (const char* key : {"in_spec", "out_spec"}) {
    const std::string_view spec = signature == nullptr ? "" : string_member(*signature, key);
    if (!spec.empty())
      builder.extend(builder[id].metadata, key, Verbatim{builder.copy(readable_tree(spec))});
  }
  if (!array_member(root_, "guards_code").empty()) {
    builder.extend(builder[id].metadata, "guards",
                   json_attribute(builder, required(root_, "guards_code")));
  }
}

GraphId Program::read(std::string_view name, Graph::Role role, NodeId parent, unsigned depth) {
  Builder& builder = context_.builder;
  if (major_version(root_) > kNewestSchema) {
    builder.note(concat(in_quotes(name), " has ", version(), ", and irlens knows schemas up to ",
                        kNewestSchema, "; parts of it may be missing"));
  }
  const NameTable<Named> declared = declared_in(graph_);
  const GraphId id =
      GraphReader(*this, graph_, declared, {builder, name, role, parent}, depth).read_whole();
  describe_outputs(id);
  describe_calling_convention(id);
  if (const Map ranges = symbol_ranges(); !ranges.entries.empty()) {
    builder.extend(builder[id].metadata, keys::kSymbols, ranges);
  }
  return id;
}

GraphId Program::read_part(const Json& graph, std::span<const Json* const> nodes,
                           std::string_view name, NodeId parent) {
  const auto [entry, is_new] = counted_.try_emplace(&graph);
  NameTable<Named>& declared = entry->second;
  if (is_new) {
    declared = declared_in(graph);
    std::vector<std::string_view> results;
    for (const Json& output : array_member(graph, "outputs")) collect_references(output, results);
    for (const std::string_view result : results) ++declared[result].uses;
    for (const Json& node : array_member(graph, "nodes")) {
      for (const std::string_view operand : operand_names(node)) ++declared[operand].uses;
    }
  }
  return GraphReader(*this, graph, declared, {context_.builder, name, Graph::Role::payload, parent},
                     1)
      .read_part(nodes);
}

}  // namespace irlens::torch_export
