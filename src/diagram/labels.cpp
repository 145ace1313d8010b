#include "diagram/labels.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/structure/value_text.h"
#include "base/arithmetic.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/changes.h"
#include "diagram/epilogue.h"
#include "diagram/repeats.h"
#include "diagram/shown_attributes.h"
#include "dialects/format_traits.h"
#include "irlens/error.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/storage.h"

namespace irlens::diagram {
namespace {

constexpr std::size_t kLabelLimit = 48;
constexpr std::size_t kSubtitleLimit = 34;
constexpr std::size_t kModuleLimit = 26;
constexpr std::size_t kSymbolLimit = 14;
constexpr std::size_t kMostOperandRows = 8;
constexpr std::size_t kMostAttributeRows = 5;
constexpr std::size_t kMostShownFloats = 4;
constexpr ValueStyle kStyle{.max_items = 8, .compact = true};

// Whether an exporter made up the node's name. `Conv_12`, `node_relu_3` and `/layer1/Add` only
// repeat the operator.
bool is_generated(const Model& model, const Node& node) {
  const std::string_view tail = node.name.substr(node.name.rfind('/') + 1);
  if ((!node.origins.empty() && node.scope != ScopeId::none &&
       !model[node.scope].is_discovered()) ||
      tail.empty() || tail[0] == '%')
    return true;
  const std::string_view stem = tail.substr(0, tail.find_last_not_of("_0123456789") + 1);
  if (node.op != stem && bare_op(node.op) == stem) return true;
  return (stem.size() < tail.size() || node.name.size() > tail.size() || stem == node.op) &&
         (stem == node.op || (stem.starts_with("node_") && stem.substr(5) == node.op));
}

void limit_rows(std::vector<Row>& rows, std::size_t first, std::size_t most) {
  if (rows.size() - first <= most) return;
  const std::size_t hidden = rows.size() - first - most + 1;
  rows.resize(first + most);
  rows.back() = {"", concat("and ", hidden, " more")};
}

// Names a folded module's main operators. Those that compute come before those that only move data,
// and within each group the commonest come first.
std::string main_operators(const Model& model, std::span<const NodeId> nodes,
                           const Operators& operators) {
  constexpr std::size_t kNamed = 3;
  std::map<std::string_view, std::pair<bool, int>> counts;
  for (const NodeId id : nodes) {
    if (model[id].is_implied) continue;
    auto& [is_minor, count] = counts[bare_op(model[id].op)];
    is_minor = !does_the_work(operators.likely_kind(model[id]));
    --count;
  }
  std::vector<std::pair<std::pair<bool, int>, std::string_view>> ranked;
  ranked.reserve(counts.size());
  for (const auto& [op, count] : counts) ranked.emplace_back(count, op);
  std::ranges::sort(ranked);
  std::string text;
  append_joined(text, std::span(ranked).first(std::min(ranked.size(), kNamed)), ", ",
                [&](const auto& entry) { text += entry.second; });
  return label_text(ranked.size() > kNamed ? text + ", …" : text);
}

}  // namespace

std::string label_text(std::string_view text) {
  return text.size() <= kLabelLimit ? printable(text) : printable(shortened(text, kLabelLimit));
}

std::string type_label(const Type& type) {
  if (!type.known()) return {};
  // Exporters make up long symbols, such as Concatpresent_key_0_dim_2.
  std::vector<std::string> symbols(type.dims.size());
  std::vector<Dim> dims(type.dims.begin(), type.dims.end());
  for (std::size_t i = 0; i < dims.size(); ++i)
    dims[i].symbol = symbols[i] = shortened(dims[i].symbol, kSymbolLimit);
  Type brief = type;
  brief.dims = dims;
  return shortened(short_type_name(brief), kLabelLimit);
}

Labeller::Labeller(const MainView& view)
    : view_(view),
      model_(view.model()),
      constants_(constant_sources(model_)),
      operators_(model_),
      placement_(model_),
      is_merged_(is_merged(model_)) {}

bool Labeller::is_drawn_in_users(ValueId id) const {
  const NodeId producer = model_[id].producer;
  return constant_behind(id) != ValueId::none || view_.hides(producer) ||
         (producer != NodeId::none && model_[producer].kind == Node::Kind::constant);
}

bool Labeller::is_main_work(const Node& node) const {
  using enum OperatorKind;
  const OperatorKind kind = operators_.likely_kind(node);
  return kind == convolution || kind == matmul || kind == attention || kind == delegate ||
         (kind == control_flow && !node.subgraphs.empty());
}

std::string Labeller::closed_graph(std::span<const NodeId> boxed, std::size_t size) const {
  if (boxed.empty()) return counted(size, "node");
  if (boxed.size() > kMostNamedOperators)
    return label_text(
        concat(counted(size, "node"), ": ", main_operators(model_, boxed, operators_)));
  std::string text;
  append_joined(text, boxed, ", ", [&](NodeId id) { text += bare_op(model_[id].op); });
  return label_text(text);
}

std::string Labeller::module_name(ScopeId scope, ScopeId around) const {
  std::string_view name = model_[scope].path;
  if (scope == around) return {};
  if (common_scope(model_, scope, around) == around) {
    name = relative_scope_name(model_[around].path, name);
  }
  const std::string_view label = scope_label(model_, scope);
  return std::string(label.size() > name.size() ? label : name);
}

std::string Labeller::subtitle(const Node& node, ScopeId around) const {
  std::string text;
  if (!is_generated(model_, node)) {
    text = node.name;
  } else if (node.scope != ScopeId::none && !model_[node.scope].is_discovered()) {
    text = module_name(node.scope, around);
    if (lowercase(text) == lowercase(node.op)) return {};
    // The end of a path says the most.
    const auto dot =
        text.size() > kModuleLimit ? text.find('.', text.size() - kModuleLimit) : std::string::npos;
    if (dot != std::string::npos) text = concat("…", text.substr(dot + 1));
  }
  return printable(shortened(text, kSubtitleLimit));
}

std::string Labeller::constant_text(ValueId constant) const {
  const TensorId tensor = model_[constant].tensor;
  const Type& type = model_[tensor].type;
  // A few integers are a shape or axes, and a few floats are factors. More floats are weights.
  const bool is_real = traits(type.element).encoding == Encoding::floating;
  if (is_in_memory(model_, tensor) &&
      type.element_count() <= (is_real ? kMostShownFloats : kStyle.max_items)) {
    try {
      std::string text = "= ";
      append_elements(text, model_, tensor, kStyle);
      if (text.size() <= kSubtitleLimit) return text;
    } catch (const Error&) {
      return concat(type_label(type), " (no data)");
    }
  }
  return type_label(type);
}

std::string Labeller::operand_text(ValueId id) const {
  if (constant_behind(id) != ValueId::none) return constant_text(constant_behind(id));
  const Node& maker = model_[model_[id].producer];
  const auto is_constant = [&](const Operand& operand) {
    return operand.value != ValueId::none && constant_behind(operand.value) != ValueId::none;
  };
  const std::string type = type_label(model_[id].type);
  if (view_.plumbing_of(model_[id].producer) == Plumbing::sizes) return "from sizes";
  if (maker.kind == Node::Kind::constant) {
    return maker.attributes.empty()
               ? type
               : shortened(concat("= ", value_text(model_, maker.attributes[0].value, kStyle)),
                           kSubtitleLimit);
  }
  if (bare_op(maker.op) == "ListConstruct" && maker.inputs.size() <= kStyle.max_items &&
      std::ranges::all_of(maker.inputs, is_constant)) {
    std::string text = "= [";
    append_joined(text, maker.inputs, ", ", [&](const Operand& item) {
      const std::string own = constant_text(constant_behind(item.value));
      text += own.starts_with("= ") ? own.substr(2) : own;
    });
    return shortened(text + ']', kLabelLimit);
  }
  if (maker.op.find("global") != std::string_view::npos) return concat(type, " from a global");
  if (maker.inputs.empty()) return concat(type, " empty");
  if (is_constant(maker.inputs[0])) {
    std::string stored = constant_text(constant_behind(maker.inputs[0].value));
    if (operators_.canonical(maker) == "dequantize") return concat(stored, " dequantized");
    const bool is_spread = operators_.kind(maker) == OperatorKind::layout &&
                           model_[maker.inputs[0].value].type.element_count() == 1;
    if (is_spread && stored.starts_with("= ")) return stored;
  }
  return concat(type, type.empty() ? "" : " ", "from constants");
}

void Labeller::add_attributes(Box& box, const Node& node, const Bindings& bindings) const {
  const std::size_t first = box.rows.size();
  for (const Attribute& attribute : node.attributes) {
    if (attribute.value.as<GraphId>() != nullptr) continue;
    const std::string text = value_text(model_, bindings.resolve(attribute.value), kStyle);
    if (!is_worth_showing(operators_, node, {attribute.name, bindings.resolve(attribute.value)},
                          text))
      continue;
    box.rows.push_back({label_text(attribute.name), shortened(text, kLabelLimit)});
  }
  limit_rows(box.rows, first, kMostAttributeRows);
}

Box Labeller::operation(NodeId id, const Bindings& bindings, ScopeId around) {
  const Node& node = model_[id];
  Box box{.kind = operators_.likely_kind(node),
          .title = node.op.empty() ? "?" : label_text(shown_op(node)),
          .badge = concat('#', node.index),
          .subtitle = subtitle(node, around),
          .node = id};
  if (node.op == keys::kUnknownOp && !node.name.empty()) {
    box.title = label_text(node.name);
    box.subtitle.clear();
  }
  if (node.is_implied && node.subgraphs.empty()) box.badge.clear();
  box.tooltip = printable(qualified_op(node));
  if (!node.name.empty()) append_printable(box.tooltip += ' ', node.name);

  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const Operand& operand = node.inputs[i];
    if (operand.value == ValueId::none || !is_drawn_in_users(operand.value)) continue;
    box.rows.push_back({operand.name.empty() ? concat('[', i, ']') : label_text(operand.name),
                        operand_text(operand.value), true});
  }
  for (const ValueId captured : node.captures) {
    if (is_drawn_in_users(captured))
      box.rows.push_back({label_text(model_[captured].name), operand_text(captured), true});
  }
  limit_rows(box.rows, 0, kMostOperandRows);
  if (!node.is_implied || node.kind != Node::Kind::alias) add_attributes(box, node, bindings);
  if (is_epilogue(model_)) style_as_epilogue(box, model_, node);
  is_merged_ ? style_by_change(box, node) : placement_.apply(box, id);
  return box;
}

std::uint64_t Labeller::count_parameters(std::span<const NodeId> nodes) const {
  std::set<ValueId> weights;
  std::set<NodeId> converters;
  const bool counts_constants = traits_of(model_).constants_are_weights;
  for (std::vector<NodeId> pending(nodes.begin(), nodes.end()); !pending.empty();) {
    const Node& node = model_[pending.back()];
    pending.pop_back();
    for_each_input(node, [&](ValueId value) {
      const NodeId producer = model_[value].producer;
      if (view_.plumbing_of(producer) == Plumbing::constant && converters.insert(producer).second)
        pending.push_back(producer);
      const ValueId constant = constant_behind(value);
      if (constant == ValueId::none ||
          (model_[constant].kind != Value::Kind::weight && !counts_constants))
        return;
      if (!is_scalar_or_shape(model_[constant].type)) weights.insert(value);
    });
  }
  std::uint64_t count = 0;
  for (const ValueId weight : weights) {
    add_saturating(count, model_[constant_behind(weight)].type.element_count().value_or(0));
  }
  return count;
}

Box Labeller::part(const Outline& outline, const Part& part, ScopeId around) {
  const auto nodes = outline.nodes_of(part);
  const std::string_view class_name = model_[part.scope].class_name;
  Box box{.shape = part.is_open ? Shape::module_frame : Shape::module,
          .is_repeated = part.kind == Part::Kind::repeat,
          .title = module_name(part.scope, around),
          .badge = label_text(class_name.substr(class_name.rfind('.') + 1)),
          .tooltip = printable(model_[part.scope].path)};
  if (box.is_repeated) {
    const ScopeId last = outline.parts[part.children.back()].scope;
    box.title = range_label(box.title, model_[last].path, part.children.size());
  }
  if (part.kind == Part::Kind::run) {
    box.title = counted(nodes.size(), "operator");
    box.badge = concat('#', model_[nodes.front()].index, "…", model_[nodes.back()].index);
  }
  box.title = label_text(box.title);
  const auto guessed = std::ranges::count_if(nodes, [&](NodeId id) {
    return model_[id].scope == ScopeId::none && !model_[id].is_implied;
  });
  if (model_[part.scope].is_discovered() && part.kind != Part::Kind::run) {
    const bool sizes_differ = box.is_repeated && model_[part.scope].pattern % 2 == 1;
    box.badge = concat('~', sizes_differ         ? " sizes differ"
                            : class_name.empty() ? ""
                                                 : " " + label_text(class_name));
    box.tooltip += "\n~: the file names no such module; irlens found this group in the graph";
  } else if (guessed > 0 && part.scope != ScopeId::root && part.kind != Part::Kind::run) {
    box.badge.insert(0, box.badge.empty() ? "~" : "~ ");
    append(box.tooltip, "\n~: the module of ", counted(guessed, "operator"), " is a guess");
  }
  if (part.is_open) return box;

  if (part.kind != Part::Kind::run) box.subtitle = counted(nodes.size(), "operator");
  if (const std::uint64_t parameters = count_parameters(nodes); parameters > 0) {
    append(box.subtitle, box.subtitle.empty() ? "" : " · ", human_count(parameters), " weights");
  }
  box.rows.push_back({"", main_operators(model_, nodes, operators_)});
  if (!is_merged_) placement_.apply_to_folded(box, nodes);
  return box;
}

}  // namespace irlens::diagram
