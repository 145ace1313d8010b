#include "diff/differences/converted_weights.h"

#include <algorithm>
#include <optional>

#include "dialects/fusions.h"

namespace irlens::diffing {
namespace {

using Form = WeightForm;

// The weights that these nodes read. Scales and zero points count as parts of those.
std::vector<Form> forms_read_by(Context& context, int side, std::span<const NodeId> nodes) {
  const Side& own = context.matching.sides[side];
  const WeightForms& finder = context.forms[side];
  std::vector<Form> forms;
  for (const NodeId id : nodes) {
    const Node& node = own.model[id];
    const std::string_view canonical = own.operators.canonical(node);
    if (canonical == "dequantize" || canonical == "quantize" || canonical == "cast" ||
        pads_channels(node))
      continue;
    for (const Operand& operand : node.inputs) {
      const auto form = finder.behind(operand.value, node);
      if (form && !form->name.ends_with("_scale")) forms.push_back(*form);
    }
  }
  return forms;
}

// A bias may gain or lose axes of size 1.
std::vector<std::int64_t> sizes_of(const Form& form) {
  std::vector<std::int64_t> sizes;
  for (const Dim& dim : form.reading.type().dims) {
    if (dim.size != 1) sizes.push_back(dim.size);
  }
  return sizes;
}

// A Gemm's matrix is transposed when it becomes a MatMul's. For a square one, only the values show
// that: the transposed reading is taken if the plain one is far off and it halves the error.
void list_forms(Context& context, const Form& a, Form b) {
  const auto is_new = [&](int side, const Form& form) {
    return !context.weights.was_compared(side, form.reading.tensor);
  };
  if (!is_new(0, a) && !is_new(1, b)) return;
  if (!context.options.weights && a.reading.type().element == b.reading.type().element) return;
  const std::vector<std::int64_t> sizes = sizes_of(b);
  std::optional<Deviation> best;
  if (sizes_of(a) == sizes) best = context.weights.compare(a.reading, b.reading, true);
  if (b.reading.type().dims.size() == 2 && sizes.size() == 2 &&
      sizes_of(a) == std::vector{sizes[1], sizes[0]} && (!best || best->relative > kFarOff)) {
    Reading transposed = b.reading;
    transposed.is_transposed = true;
    const auto other = context.weights.compare(a.reading, transposed, true);
    if (other && (!best || other->relative < best->relative / 2)) {
      best = other;
      b.reading = transposed;
    }
  }
  const bool is_converted = a.reading.type().element != b.reading.type().element;
  if (best && !context.options.weights && (!is_converted || best->relative <= kFarOff)) return;
  if (best && (best->differing > 0 || is_converted))
    context.weights.list({{a.reading, b.reading}, {a.name, b.name}, *best});
}

void list_by_name(Context& context) {
  std::map<std::string_view, Form> older;
  for (const int side : {0, 1}) {
    for (const GraphPair& pair : context.matching.graphs) {
      if (pair[side] == GraphId::none) continue;
      const auto nodes = context.matching.model(side)[pair[side]].nodes;
      for (const Form& form : forms_read_by(context, side, nodes)) {
        if (matching::is_generated_name(form.stem) && form.stem == form.name && side == 1) continue;
        std::string_view stem = form.stem;
        if (stem.ends_with("_Transposed")) stem = stem.substr(0, stem.rfind('_'));
        const auto known = side == 0 ? older.emplace(stem, form).first : older.find(stem);
        if (side == 1 && known != older.end()) list_forms(context, known->second, form);
      }
    }
  }
}

void list_by_place(Context& context, const Group& group) {
  const auto normalizes = [&](int side) {
    return std::ranges::any_of(group.nodes[side], [&](NodeId id) {
      return context.matching.sides[side].operators.canonical(context.matching.model(side)[id]) ==
             "batch_norm";
    });
  };
  if (normalizes(0) != normalizes(1)) return;
  const std::vector<Form> older = forms_read_by(context, 0, group.nodes[0]);
  const std::vector<Form> newer = forms_read_by(context, 1, group.nodes[1]);
  const auto size_of = [](const Form& form) { return form.reading.type().element_count(); };
  const bool have_same_order = group.nodes[0].size() + group.nodes[1].size() == 2 &&
                               std::ranges::equal(older, newer, {}, size_of, size_of);
  constexpr std::size_t kMaxForms = 64;
  for (std::size_t i = 0; older.size() + newer.size() <= kMaxForms && i < older.size(); ++i) {
    const auto size = size_of(older[i]);
    if (!have_same_order && (std::ranges::count(older, size, size_of) != 1 ||
                             std::ranges::count(newer, size, size_of) != 1))
      continue;
    const Form& partner = have_same_order ? newer[i] : *std::ranges::find(newer, size, size_of);
    if (!context.weights.was_compared(0, older[i].reading.tensor) &&
        !context.weights.was_compared(1, partner.reading.tensor))
      list_forms(context, older[i], partner);
  }
}

}  // namespace

void list_converted_weights(Context& context) {
  list_by_name(context);
  if (!context.options.weights) return;
  for (const Group& group : context.matching.groups) list_by_place(context, group);
}

}  // namespace irlens::diffing
