#include <algorithm>
#include <map>

#include "analysis/structure/value_text.h"
#include "base/strings.h"
#include "compat/polygraphy/layout.h"
#include "compat/polygraphy/python_text.h"
#include "compat/polygraphy/report.h"
#include "formats/tensorrt/tensors.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"

// What only a live engine knows reads `Unknown`, as it does in Polygraphy.
namespace irlens::polygraphy {
namespace {

class EngineReport {
 public:
  EngineReport(const Model& model, const ReportOptions& options)
      : model_(model), options_(options) {}
  std::string write() &&;

 private:
  std::string tensor_list(const std::vector<ValueId>& values, bool with_format) const;
  std::string attribute_text(const Node& node, std::initializer_list<std::string_view> names) const;
  void write_ports(std::string_view side, std::span<const Port> ports);
  void write_profile(std::size_t number, GraphId id, const AttributeValue* ranges);
  void write_profiles();
  std::string layer_text(const Node& node) const;
  void write_layers();

  const Model& model_;
  const ReportOptions& options_;
  std::string out_;
};

std::size_t profile_number(const Graph& graph) {
  return parse_number<std::size_t>(graph.name.substr(graph.name.find_last_not_of("0123456789") + 1))
      .value_or(0);
}

std::string EngineReport::tensor_list(const std::vector<ValueId>& values, bool with_format) const {
  std::string text = "{";
  append_joined(text, values, ",\n ", [&](ValueId id) {
    const Value& value = model_[id];
    std::vector<std::string> facts;
    if (value.type.element != ElementType::unknown)
      facts.push_back("dtype=" + element_name(value.type));
    if (value.type.ranked) facts.push_back("shape=" + shape_tuple(value.type));
    const auto* format = find<std::string_view>(value.metadata, keys::kFormat);
    if (with_format && format != nullptr && format->find("N/A") == std::string_view::npos)
      facts.push_back(concat("Format: ", *format));
    append(text, with_format ? std::string(value.name) : tensorrt::without_profile(value.name),
           facts.empty() ? "" : concat(" [", join(facts, ", "), ']'));
  });
  return text + '}';
}

std::string EngineReport::attribute_text(const Node& node,
                                         std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(node.attributes, name, &Attribute::name);
    if (found == node.attributes.end()) continue;
    if (const auto* text = found->value.as<std::string_view>()) return std::string(*text);
    return value_text(model_, found->value, {});
  }
  return "Unknown";
}

void EngineReport::write_ports(std::string_view side, std::span<const Port> ports) {
  std::vector<ValueId> values;
  for (const Port& port : ports) values.push_back(port.value);
  // Layers without details do not show which bindings are inputs.
  const Graph& graph = model_[model_.main_graph()];
  const bool is_known = !graph.inputs.empty() || !graph.outputs.empty();
  append(out_, "---- ", is_known ? concat(values.size()) : "Unknown", " Engine ", side,
         "(s) ----\n", tensor_list(values, false), "\n\n");
}

void EngineReport::write_profile(std::size_t number, GraphId id, const AttributeValue* ranges) {
  constexpr std::size_t kGap = 8;
  const Graph& graph = model_[id];
  std::vector<std::string> names;
  for (const AttributeValue& binding : list_items(model_.info().metadata, keys::kBindings)) {
    if (const auto* name = binding.as<std::string_view>()) names.emplace_back(*name);
  }
  const auto name_of = [&](const Port& port) {
    return tensorrt::without_profile(model_[port.value].name);
  };
  if (names.empty()) {
    for (const auto ports : {graph.inputs, graph.outputs})
      std::ranges::transform(ports, std::back_inserter(names), name_of);
  }
  std::size_t width = 0;
  for (const std::string& name : names) width = std::max(width, name.size() + kGap);
  append(out_, "- Profile: ", number, '\n');
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto input = std::ranges::find(graph.inputs, names[index], name_of);
    const auto output = std::ranges::find(graph.outputs, names[index], name_of);
    const bool is_input = input != graph.inputs.end();
    const bool is_known = is_input || output != graph.outputs.end();
    append(out_, "    Tensor: ", names[index], std::string(width - names[index].size(), ' '),
           is_input   ? "  (Input)"
           : is_known ? " (Output)"
                      : " (Unknown)",
           ", Index: ", index);
    const Map* by_name = ranges == nullptr ? nullptr : ranges->as<Map>();
    const auto shapes =
        list_items(by_name == nullptr ? Attributes() : by_name->entries, names[index]);
    if (is_input && shapes.size() == 3) {
      const auto shape = [&](const AttributeValue& sizes) {
        return tuple(sizes.as<List>() == nullptr ? List().items : sizes.as<List>()->items,
                     [&](std::string& text, const AttributeValue& size) {
                       append_value(text, model_, size, {});
                     });
      };
      append(out_, " | Shapes: min=", shape(shapes[0]), ", opt=", shape(shapes[1]),
             ", max=", shape(shapes[2]));
    } else if (is_known) {
      append(out_, " | Shape: ", shape_tuple((is_input ? input : output)->type));
    }
    out_ += '\n';
  }
  out_ += '\n';
}

// TensorRT 11 gives the shapes of all profiles, and may give the layers of only one.
void EngineReport::write_profiles() {
  const auto graphs = model_.entry_graphs();
  const auto ranges = list_items(model_.info().metadata, keys::kProfiles);
  const bool is_one_chosen = graphs.size() < model_.graphs().size();
  std::map<std::size_t, GraphId> profiles;
  for (const GraphId id : graphs) profiles[profile_number(model_[id])] = id;
  for (std::size_t number = 0; !is_one_chosen && number < ranges.size(); ++number)
    profiles.try_emplace(number, model_.main_graph());
  const Graph& main = model_[model_.main_graph()];
  const std::size_t tensors = std::max(list_items(model_.info().metadata, keys::kBindings).size(),
                                       main.inputs.size() + main.outputs.size());
  append(out_, "---- ", profiles.size(), " Profile(s) (", tensors, " Tensor(s) Each) ----\n");
  for (const auto& [number, id] : profiles)
    write_profile(number, id, number < ranges.size() ? &ranges[number] : nullptr);
}

std::string EngineReport::layer_text(const Node& node) const {
  std::vector<ValueId> inputs;
  for (const Operand& operand : node.inputs) {
    if (operand.name.empty() && operand.value != ValueId::none) inputs.push_back(operand.value);
  }
  std::vector<ValueId> outputs(node.outputs.begin(), node.outputs.end());
  std::erase(outputs, ValueId::none);
  std::string text;
  append_heading(text, "Layer", node.index, node);
  append_flow(text, tensor_list(inputs, true), tensor_list(outputs, true),
              !inputs.empty() && !outputs.empty());
  if (options_.attrs) {
    append(text, "    ---- Attributes ----\n    Origin = ", attribute_text(node, {"Origin"}),
           "\n    Tactic = ", attribute_text(node, {"TacticValue", "TacticName"}), '\n');
  }
  return text;
}

void EngineReport::write_layers() {
  const auto graphs = model_.entry_graphs();
  const auto is_layer = [&](NodeId id) { return !model_[id].is_implied; };
  const bool per_profile = graphs.size() > 1;
  append(out_, "---- ", std::ranges::count_if(model_[model_.main_graph()].nodes, is_layer),
         " Layer(s)", per_profile ? " Per Profile" : "", " ----\n");
  for (const GraphId graph : options_.layers ? graphs : graphs.first(0)) {
    if (per_profile) append(out_, "- Profile: ", profile_number(model_[graph]), '\n');
    for (const NodeId id : model_[graph].nodes) {
      if (!is_layer(id) || !options_.selection.shows(id)) continue;
      append_indented(out_, layer_text(model_[id]), per_profile ? 1 : 0);
      out_ += "\n\n";
    }
  }
}

std::string EngineReport::write() && {
  const Map* engine = find<Map>(model_.info().metadata, keys::kEngine);
  const Attributes facts = engine == nullptr ? Attributes() : engine->entries;
  const auto* name = find<std::string_view>(facts, "name");
  const auto* is_refittable = find<bool>(facts, "refittable");
  const auto* memory = find<std::int64_t>(facts, "device_memory");
  append(out_, "==== TensorRT Engine ====\nName: ", name == nullptr ? "Unknown" : *name, " | ",
         is_refittable != nullptr && *is_refittable ? "Refittable " : "",
         "Explicit Batch Engine\n\n");
  write_ports("Input", model_[model_.main_graph()].inputs);
  write_ports("Output", model_[model_.main_graph()].outputs);
  append(out_, "---- Memory ----\nDevice Memory: ",
         memory == nullptr ? "Unknown" : concat(*memory, " bytes"), "\n\n");
  write_profiles();
  write_layers();
  out_.resize(strip(out_).size());
  return std::move(out_);
}

}  // namespace

std::string engine_report(const Model& model, const ReportOptions& options) {
  return EngineReport(model, options).write();
}

}  // namespace irlens::polygraphy
