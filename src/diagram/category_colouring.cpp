#include <algorithm>
#include <map>
#include <optional>

#include "analysis/explain/explanation.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/changes.h"
#include "diagram/colouring.h"
#include "diagram/epilogue.h"
#include "diagram/labels.h"
#include "diagram/palette.h"
#include "diagram/placement.h"
#include "dialects/operators.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"

namespace irlens::diagram {
namespace {

// Which of its nodes' categories a folded module shows.
enum class ModuleCategory : std::uint8_t { none, commonest, last };

class CategoryColouring : public Colouring {
 public:
  CategoryColouring(std::string_view name, ModuleCategory of_module)
      : name_(name), of_module_(of_module) {}

  /// Returns the number of the category with this label, which is added if it is new.
  Index category(std::string_view label, Colours colours);
  /// To be called for each node of the model, in order.
  void add_node(Index category) { of_node_.push_back(category); }

  std::string name() const override { return std::string(name_); }
  std::vector<Paint> paint(const Diagram& diagram) override;
  Legend legend() const override;

 private:
  std::vector<Index> categories_of_boxes(const Diagram& diagram) const;

  std::string_view name_;
  ModuleCategory of_module_;
  std::vector<Legend::Entry> categories_;
  std::vector<bool> is_used_;  // By category.
  std::map<std::string_view, Index> by_label_;
  std::vector<Index> of_node_;
};

Index CategoryColouring::category(std::string_view label, Colours colours) {
  const auto [entry, is_new] = by_label_.try_emplace(label, static_cast<Index>(categories_.size()));
  if (is_new) {
    categories_.push_back({label_text(label), colours});
    is_used_.push_back(false);
  }
  return entry->second;
}

// A frame comes before its contents, so going backwards finishes each before the one around it.
std::vector<Index> CategoryColouring::categories_of_boxes(const Diagram& diagram) const {
  std::vector<Index> categories(diagram.boxes.size(), kNone);
  std::map<Index, std::map<Index, std::size_t>> counts;  // By module or frame, and by category.
  const bool has_counts = of_module_ != ModuleCategory::none;
  for (const auto [node, box] : diagram.hidden_nodes) {
    if (has_counts && box != kNone && diagram.boxes[box].shape == Shape::module)
      ++counts[box][of_node_[row(node)]];
  }
  for (auto index = static_cast<Index>(categories.size()); index-- > 0;) {
    const Box& box = diagram.boxes[index];
    if (box.node != NodeId::none) {
      categories[index] = of_node_[row(box.node)];
      if (has_counts && box.frame != kNone) ++counts[box.frame][categories[index]];
    } else if (const auto inner = counts.extract(index)) {
      const auto commonest = std::ranges::max_element(
          inner.mapped(), {}, [](const auto& entry) { return entry.second; });
      categories[index] =
          of_module_ == ModuleCategory::last ? inner.mapped().rbegin()->first : commonest->first;
      if (box.frame == kNone) continue;
      for (const auto& [category, count] : inner.mapped()) counts[box.frame][category] += count;
    }
  }
  return categories;
}

std::vector<Paint> CategoryColouring::paint(const Diagram& diagram) {
  std::vector<Paint> paints;
  paints.reserve(diagram.boxes.size());
  for (const Index category : categories_of_boxes(diagram)) {
    const Shape shape = diagram.boxes[paints.size()].shape;
    if (category == kNone) {
      paints.push_back({default_colours({shape == Shape::module_frame ? Shape::module : shape})});
    } else {
      is_used_[category] = true;
      paints.push_back({categories_[category].colours});
    }
  }
  return paints;
}

Legend CategoryColouring::legend() const {
  // The kinds of operators are plain from their names.
  Legend legend{of_module_ == ModuleCategory::none ? "" : concat("Colour: ", name_)};
  for (std::size_t i = 0; i < categories_.size(); ++i) {
    if (is_used_[i]) legend.entries.push_back(categories_[i]);
  }
  return legend;
}

// Types borrow the colours of operators. The rare ones share theirs with their kind.
OperatorKind hue_of(ElementType element) {
  using enum ElementType;
  constexpr std::pair<ElementType, OperatorKind> kHues[] = {
      {float32, OperatorKind::convolution}, {float16, OperatorKind::normalization},
      {bfloat16, OperatorKind::reduction},  {float64, OperatorKind::matmul},
      {int8, OperatorKind::control_flow},   {uint8, OperatorKind::activation},
      {int32, OperatorKind::layout},        {int64, OperatorKind::indexing},
      {boolean, OperatorKind::elementwise}};
  for (const auto& [known, hue] : kHues) {
    if (known == element) return hue;
  }
  return traits(element).encoding == Encoding::floating ? OperatorKind::conversion
                                                        : OperatorKind::attention;
}

Colours tint_colours(Tint tint) { return default_colours({.tint = tint}); }

}  // namespace

std::unique_ptr<Colouring> colour_by_operator(const Model& model) {
  auto colouring = std::make_unique<CategoryColouring>("operator", ModuleCategory::none);
  const Operators operators(model);
  const bool shows_op = is_epilogue(model);
  for (const Node& node : model.nodes()) {
    Box box{.kind = operators.likely_kind(node)};
    std::string_view label = to_string(box.kind);
    if (shows_op) {
      style_as_epilogue(box, model, node);
      label = box.tint == Tint::disabled ? "disabled" : node.op;
    }
    colouring->add_node(colouring->category(label, default_colours(box)));
  }
  return colouring;
}

std::unique_ptr<Colouring> colour_by_element_type(const Model& model) {
  auto colouring = std::make_unique<CategoryColouring>("element type", ModuleCategory::commonest);
  for (const Node& node : model.nodes()) {
    const bool has_result = !node.outputs.empty() && node.outputs[0] != ValueId::none;
    const ElementType element =
        has_result ? model[node.outputs[0]].type.element : ElementType::unknown;
    colouring->add_node(
        element == ElementType::unknown
            ? colouring->category("not stated", tint_colours(Tint::idle))
            : colouring->category(to_string(element), default_colours({.kind = hue_of(element)})));
  }
  return colouring;
}

std::unique_ptr<Colouring> colour_by_placement(const Model& model) {
  const PlacementStyle style(model);
  if (!style.is_in_use()) return nullptr;
  auto colouring = std::make_unique<CategoryColouring>("placement", ModuleCategory::last);
  const Index no_kernel = colouring->category("no kernel", tint_colours(Tint::idle));
  std::vector<Index> categories;
  for (const NodeId id : node_ids(model)) {
    if (const Placement* placement = placement_of(model, model[id].graph, model[id].placement)) {
      const std::string_view backend = placement->backend.empty() ? "tagged" : placement->backend;
      categories.push_back(colouring->category(backend, tint_colours(style.tint_of(id))));
    } else {
      categories.push_back(style.tint_of(id) == Tint::fallback ? kNone : no_kernel);
    }
  }
  // Fallbacks are the last category, so that a folded module shows that it holds one.
  const Index fallback = colouring->category("fallback (CPU)", tint_colours(Tint::fallback));
  for (const Index category : categories)
    colouring->add_node(category == kNone ? fallback : category);
  return colouring;
}

std::unique_ptr<Colouring> colour_by_change(const Model& model) {
  if (!is_merged(model)) return nullptr;
  // From the least to the most important, which is the one that a folded module shows.
  constexpr std::string_view kChanges[] = {"",        "retyped", "split", "fused",
                                           "changed", "removed", "added"};
  auto colouring = std::make_unique<CategoryColouring>("change", ModuleCategory::last);
  for (const std::string_view change : kChanges) {
    colouring->category(change.empty() ? "unchanged" : change,
                        tint_colours(tint_of_change(change)));
  }
  for (const Node& node : model.nodes()) {
    const auto* found = std::ranges::find(kChanges, change_of(node));
    colouring->add_node(found == std::end(kChanges) ? 0 : static_cast<Index>(found - kChanges));
  }
  return colouring;
}

}  // namespace irlens::diagram
