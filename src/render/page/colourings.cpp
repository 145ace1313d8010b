#include "render/page/colourings.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/cost/timing.h"
#include "analysis/explain/explanation.h"
#include "base/format.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/changes.h"
#include "diagram/epilogue.h"
#include "diagram/placement.h"
#include "dialects/operators.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"
#include "model/tensor_values.h"

namespace irlens::render {
namespace {

using diagram::Box;
using diagram::colours_of;
using diagram::Index;
using diagram::kNone;
using diagram::Tint;
using Numbers = std::vector<std::optional<double>>;

diagram::Colours plain() { return colours_of({.tint = Tint::idle}); }

// As in `stats`, a weight counts for its first user.
Numbers weight_bytes(const Model& model) {
  const std::vector<ValueId> constants = constant_sources(model);
  std::vector<bool> is_seen(model.tensors().size());
  Numbers bytes(model.nodes().size());
  for (const NodeId id : node_ids(model)) {
    if (model[id].kind == Node::Kind::alias) continue;
    for (const Operand& operand : model[id].inputs) {
      if (operand.value == ValueId::none || constants[row(operand.value)] == ValueId::none)
        continue;
      const TensorId tensor = model[constants[row(operand.value)]].tensor;
      if (is_seen[row(tensor)] || is_scalar_or_shape(model[tensor].type)) continue;
      is_seen[row(tensor)] = true;
      bytes[row(id)] =
          bytes[row(id)].value_or(0) + static_cast<double>(tensor_bytes(model, tensor));
    }
  }
  return bytes;
}

}  // namespace

Colourings::Colourings(const Model& model, const std::vector<NodeData>& data) {
  for (const NodeData& series : data)
    add_measure(series.name, Summary::greatest, series.numbers,
                [](double x) { return formatted("{:.4g}", x); });
  if (diagram::is_merged(model)) add_changes(model);
  Numbers times;
  for (const Node& node : model.nodes()) times.push_back(node_time(node));
  add_measure("time", Summary::sum, std::move(times), time_text);
  add_placement(model);
  add_operators(model);
  add_elements(model);
  add_measure("weight bytes", Summary::sum, weight_bytes(model), [](double x) {
    return human_bytes(static_cast<std::uint64_t>(std::min(x, 0x1p63)));
  });
}

void Colourings::add_changes(const Model& model) {
  constexpr std::string_view kChanges[] = {"",        "retyped", "split", "fused",
                                           "changed", "removed", "added"};
  Colouring& colouring = colourings_.emplace_back(Colouring{"change", Summary::greatest});
  for (const std::string_view change : kChanges)
    colouring.classes.push_back({std::string(change.empty() ? "unchanged" : change),
                                 colours_of({.tint = diagram::tint_of_change(change)})});
  for (const Node& node : model.nodes())
    colouring.numbers.emplace_back((std::ranges::find(kChanges, change_of(node)) - kChanges) %
                                   std::ssize(kChanges));
}

void Colourings::add_operators(const Model& model) {
  Colouring& colouring = colourings_.emplace_back(Colouring{"operator"});
  const Operators operators(model);
  std::map<std::string_view, std::size_t> classes;
  for (const Node& node : model.nodes()) {
    Box box{.kind = operators.likely_kind(node)};
    std::string_view label = to_string(box.kind);
    if (diagram::is_epilogue(model)) {
      diagram::style_as_epilogue(box, model, node);
      label = box.tint == Tint::disabled ? "disabled" : node.op;
    }
    const auto [entry, is_new] = classes.emplace(label, classes.size());
    if (is_new) colouring.classes.push_back({printable(label), colours_of(box)});
    colouring.numbers.emplace_back(entry->second);
  }
}

void Colourings::add_elements(const Model& model) {
  using enum OperatorKind;
  constexpr OperatorKind kHues[] = {convolution, normalization, layout,   attention,  reduction,
                                    conversion,  control_flow,  indexing, activation, matmul};
  Colouring& colouring = colourings_.emplace_back(Colouring{"element type", Summary::commonest});
  std::map<ElementType, std::size_t> classes;
  for (const Node& node : model.nodes()) {
    const bool has_result = !node.outputs.empty() && node.outputs[0] != ValueId::none;
    const ElementType element =
        has_result ? model[node.outputs[0]].type.element : ElementType::unknown;
    const auto [entry, is_new] = classes.emplace(element, classes.size());
    if (is_new && element == ElementType::unknown) {
      colouring.classes.push_back({"not stated", plain()});
    } else if (is_new) {
      colouring.classes.push_back({std::string(to_string(element)),
                                   colours_of({.kind = kHues[entry->second % std::size(kHues)]})});
    }
    colouring.numbers.emplace_back(entry->second);
  }
}

// Fallbacks have the greatest number, so that a folded frame shows that it holds one.
void Colourings::add_placement(const Model& model) {
  const diagram::PlacementStyle style(model);
  if (!style.is_in_use()) return;
  Colouring& colouring =
      colourings_.emplace_back(Colouring{"placement", Summary::greatest, {{"no kernel", plain()}}});
  std::map<std::string_view, std::size_t> backends;
  for (const NodeId id : node_ids(model)) {
    const Placement* placement = placement_of(model, model[id].graph, model[id].placement);
    if (placement == nullptr) {
      colouring.numbers.emplace_back(style.tint_of(id) == Tint::fallback ? std::nullopt
                                                                         : std::optional(0.0));
      continue;
    }
    const auto [entry, is_new] = backends.emplace(placement->backend, backends.size() + 1);
    if (is_new) {
      colouring.classes.push_back(
          {placement->backend.empty() ? "tagged" : printable(placement->backend),
           colours_of({.tint = style.tint_of(id)})});
    }
    colouring.numbers.emplace_back(entry->second);
  }
  for (std::optional<double>& number : colouring.numbers)
    number = number.value_or(colouring.classes.size());
  colouring.classes.push_back({"fallback (CPU)", colours_of({.tint = Tint::fallback})});
}

// A few nodes hold most of a sum, so its steps double. Those of the user's numbers are even.
void Colourings::add_measure(std::string name, Summary summary, Numbers numbers,
                             const std::function<std::string(double)>& text) {
  if (std::ranges::none_of(numbers, &std::optional<double>::has_value)) return;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const std::optional<double>& number : numbers) {
    if (!number || !std::isfinite(*number)) continue;
    least = std::min(least, *number);
    most = std::max(most, *number);
  }
  if (least > most) least = most = 0;
  Colouring& colouring = colourings_.emplace_back(
      Colouring{std::move(name), summary, {}, std::move(numbers), {}, text});
  constexpr unsigned kSteps = diagram::kHottest - 1;
  for (unsigned step = 1; step <= kSteps; ++step) {
    const double from =
        summary == Summary::sum
            ? (step == 1 ? 0 : std::ldexp(most, static_cast<int>(step - kSteps) - 1))
            : least + (most - least) * (step - 1) / kSteps;
    if (step > 1) colouring.limits.push_back(from);
    colouring.classes.push_back({concat("from ", text(from)),
                                 colours_of({.heat = static_cast<std::uint8_t>(step + 1)}), true});
  }
}

// A frame comes before its contents, so going backwards finishes each before the one around it.
Numbers Colourings::numbers_of_boxes(const Colouring& colouring, const diagram::Diagram& diagram) {
  Numbers numbers(diagram.boxes.size());
  std::map<Index, std::vector<std::size_t>> tallies;
  for (auto index = static_cast<Index>(diagram.boxes.size()); index-- > 0;) {
    const Box& box = diagram.boxes[index];
    std::optional<double>& own = numbers[index];
    if (box.node != NodeId::none) own = colouring.numbers[row(box.node)];
    const auto inner = tallies.extract(index);
    if (inner) own = std::ranges::max_element(inner.mapped()) - inner.mapped().begin();
    if (!own || box.frame == kNone || colouring.summary == Summary::none) continue;
    std::optional<double>& outer = numbers[box.frame];
    if (colouring.summary == Summary::sum) {
      outer = outer.value_or(0) + *own;
    } else if (colouring.summary == Summary::greatest) {
      if (!outer || *own > *outer || std::isnan(*own)) outer = own;
    } else {
      std::vector<std::size_t>& tally =
          tallies.try_emplace(box.frame, colouring.classes.size()).first->second;
      if (inner) std::ranges::transform(tally, inner.mapped(), tally.begin(), std::plus());
      if (!inner) ++tally[static_cast<std::size_t>(*own)];
    }
  }
  return numbers;
}

std::uint32_t Colourings::place_in_palette(diagram::Colours colours) {
  auto found = std::ranges::find(palette_, colours);
  if (found == palette_.end()) found = palette_.insert(found, colours);
  return static_cast<std::uint32_t>(found - palette_.begin());
}

Colourings::Paints Colourings::paint(const diagram::Diagram& diagram) {
  Paints paints;
  for (Colouring& colouring : colourings_) {
    std::vector<Paint>& boxes = paints.emplace_back();
    boxes.reserve(diagram.boxes.size());
    for (Index index = 0;
         const std::optional<double>& number : numbers_of_boxes(colouring, diagram)) {
      const diagram::Shape shape = diagram.boxes[index++].shape;
      if (!number) {
        const bool is_plain = shape == diagram::Shape::operation ||
                              (colouring.text && shape >= diagram::Shape::module_frame);
        boxes.push_back({place_in_palette(
            is_plain ? plain()
                     : colours_of({shape == diagram::Shape::module_frame ? diagram::Shape::module
                                                                         : shape}))});
        continue;
      }
      const auto is_reached = [&](double limit) { return !(*number < limit); };
      Class& chosen =
          colouring.classes[colouring.text ? std::ranges::count_if(colouring.limits, is_reached)
                                           : static_cast<std::ptrdiff_t>(*number)];
      chosen.is_used = true;
      boxes.push_back(
          {place_in_palette(chosen.colours), colouring.text ? colouring.text(*number) : ""});
    }
  }
  return paints;
}

void Colourings::write(JsonWriter& json) const {
  json.key("palette").records(palette_, [&](const diagram::Colours& colours) {
    json.field("header", colours.header);
    json.field("border", colours.border);
    json.field("title", colours.title);
  });
  json.key("colourings").records(colourings_, [&](const Colouring& colouring) {
    std::vector<Class> used = colouring.classes;
    std::erase_if(used, [](const Class& entry) { return !entry.is_used; });
    json.field("name", colouring.name);
    json.key("legend").records(used, [&](const Class& entry) {
      json.field("label", entry.label);
      json.field("colour", entry.colours.header);
    });
  });
}

}  // namespace irlens::render
