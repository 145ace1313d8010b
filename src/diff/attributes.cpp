#include <algorithm>
#include <bit>

#include "analysis/structure/value_text.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/comparison.h"
#include "diff/revisions.h"
#include "model/attribute_lookup.h"
#include "model/left_out.h"
#include "model/metadata_keys.h"
#include "model/storage.h"

namespace irlens::matching {
namespace {

// Calls `visit(name, a, b)` for entries of one name, with null for a side that has none.
template <class Visit>
void for_each_name(Attributes a, Attributes b, Visit visit) {
  if (std::ranges::equal(a, b, {}, &Attribute::name, &Attribute::name)) {
    for (std::size_t i = 0; i < a.size(); ++i) visit(a[i].name, &a[i].value, &b[i].value);
    return;
  }
  std::multimap<std::string_view, const AttributeValue*> unpaired;
  for (const Attribute& entry : b) unpaired.emplace(entry.name, &entry.value);
  for (const Attribute& entry : a) {
    const auto other = unpaired.lower_bound(entry.name);
    const bool has_other = other != unpaired.end() && other->first == entry.name;
    visit(entry.name, &entry.value, has_other ? unpaired.extract(other).mapped() : nullptr);
  }
  for (const auto& [name, value] : unpaired) visit(name, nullptr, value);
}

bool are_equal_numbers(const AttributeValue& a, const AttributeValue& b) {
  if (a.index() != b.index()) return false;
  if (const auto* number = a.as<std::int64_t>()) return *number == *b.as<std::int64_t>();
  if (const auto* number = a.as<float>())
    return std::bit_cast<std::uint32_t>(*number) == std::bit_cast<std::uint32_t>(*b.as<float>());
  const auto* number = a.as<double>();
  return number != nullptr &&
         std::bit_cast<std::uint64_t>(*number) == std::bit_cast<std::uint64_t>(*b.as<double>());
}

bool is_real(const AttributeValue& value) {
  return value.as<float>() != nullptr || value.as<double>() != nullptr;
}

// `(slice(None, size, None), 0)` without the name `size`, which an operand stands for.
std::string without_operands(std::string_view text) {
  constexpr std::string_view kLiterals[] = {"None", "True", "False", "Ellipsis", "inf", "nan"};
  std::string rest;
  while (!text.empty()) {
    const std::string_view token = take_token(text);
    const bool is_name = is_identifier(token) && !text.starts_with('(') &&
                         !token.starts_with("torch.") && std::ranges::count(kLiterals, token) == 0;
    rest += is_name ? "?" : token;
  }
  return rest;
}

// Two long texts from near where they part, since a summary shows only a line of each.
std::array<std::string, 2> excerpts(std::string_view a, std::string_view b) {
  constexpr std::size_t kBefore = 24;
  constexpr std::size_t kLength = 60;
  const auto parting = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const std::size_t start = parting - std::min(parting, kBefore);
  const auto excerpt = [&](std::string_view text) {
    return concat(start > 0 ? "…" : "", printable(text.substr(start, kLength)),
                  start + kLength < text.size() ? "…" : "");
  };
  return {excerpt(a), excerpt(b)};
}

bool names_subgraph(const Model& model, const Node& node, std::string_view name,
                    const AttributeValue* value) {
  if (value == nullptr || value->as<GraphId>() != nullptr) return true;
  return model.info().format != "onnx" &&
         std::ranges::any_of(node.subgraphs, [&](const Subgraph& inner) {
           return model[inner.graph].name == text_in(*value) ||
                  (inner.name == name && text_in(*value).has_value());
         });
}

const AttributeValue* default_of_callee(const Model& model, const Node& call,
                                        std::string_view name) {
  for (const Subgraph& inner : call.subgraphs) {
    const Attributes defaults = model[inner.graph].attributes;
    const auto found = std::ranges::find(defaults, name, &Attribute::name);
    if (found != defaults.end()) return &found->value;
  }
  return nullptr;
}

bool is_operand_role(const Node& node, std::string_view name) {
  return std::ranges::count(node.inputs, name, &Operand::name) != 0;
}

bool shows_payload(const Node& node) {
  return std::ranges::any_of(node.subgraphs,
                             [](const Subgraph& inner) { return inner.name != keys::kAbsorbed; });
}

// A constant's value is compared as a tensor, however the file spells it.
bool spells_constant(const Model& model, const Node& node, std::string_view name) {
  if (node.kind != Node::Kind::constant || node.outputs.size() != 1 ||
      node.outputs[0] == ValueId::none || (!name.starts_with("value") && name != "sparse_value"))
    return false;
  const TensorId tensor = model[node.outputs[0]].tensor;
  return tensor != TensorId::none &&
         (model.info().format == "onnx" || Storage::data(model, tensor).missing.empty() ||
          find<TensorId>(node.attributes, name) != nullptr);
}

// Whether a snapshot of an earlier revision could not have held what the other side has.
bool is_unrecorded(const Context& context, const Node& node, std::string_view name,
                   const AttributeValue* a, const AttributeValue* b) {
  if (!context.mixes_revisions()) return false;
  if (a == nullptr || b == nullptr) {
    return context.is_earlier_revision(a == nullptr ? 0 : 1) &&
           is_later_attribute(context.matching.model(0).info().format, node, name);
  }
  // An argument without a name held its element type as a number.
  return name == "dtype" &&
         (a->as<std::int64_t>() == nullptr) != (b->as<std::int64_t>() == nullptr);
}

}  // namespace

void Comparison::compare_leaves(Kind kind, std::string_view name, const AttributeValue& a,
                                const AttributeValue& b) {
  constexpr std::size_t kLongText = 64;
  const auto first = text_in(a);
  const auto second = text_in(b);
  if (first && second) {
    if (names_ == Names::weights) {
      const ValueId x = context_.named(0, graphs_[0], *first);
      const ValueId y = context_.named(1, graphs_[1], *second);
      if (x != ValueId::none && y != ValueId::none && a_[x].tensor != TensorId::none &&
          b_[y].tensor != TensorId::none)
        return compare_tensors(name, a_[x].tensor, b_[y].tensor);
    }
    if (a.index() == b.index() && *first == *second) return;
    if (names_ == Names::operands && a.as<Verbatim>() != nullptr && b.as<Verbatim>() != nullptr &&
        without_operands(*first) == without_operands(*second))
      return;
    if (*first != *second && std::max(first->size(), second->size()) > kLongText) {
      auto [before, after] = excerpts(*first, *second);
      return add(kind, name, std::move(before), std::move(after));
    }
  }
  std::string before = value_text(a_, a, kWholeValue);
  std::string after = value_text(b_, b, kWholeValue);
  // In PyTorch, 2 and 2.0 promote an integer tensor differently.
  if (before == after && is_real(a) != is_real(b) && context_.is_one_format())
    (is_real(a) ? before : after) += ".0";
  if (before != after) add(kind, name, std::move(before), std::move(after));
}

// A short list is told whole, and a long one by its first item that differs.
void Comparison::compare_lists(Kind kind, std::string_view name, List a, List b) {
  constexpr std::size_t kShortList = 8;
  const std::size_t before = differences.size();
  const bool have_same_size = a.items.size() == b.items.size();
  for (std::size_t i = 0; have_same_size && i < a.items.size() && differences.size() == before;
       ++i) {
    if (!are_equal_numbers(a.items[i], b.items[i]))
      compare_setting(kind, concat(name, '[', i, ']'), &a.items[i], &b.items[i]);
  }
  if (have_same_size && (differences.size() == before || a.items.size() > kShortList)) return;
  std::string first = value_text(a_, a, kWholeValue);
  std::string second = value_text(b_, b, kWholeValue);
  if (have_same_size && first == second) return;
  differences.resize(before);
  add(kind, name, std::move(first), std::move(second));
}

void Comparison::compare_setting(Kind kind, std::string_view name, const AttributeValue* a,
                                 const AttributeValue* b) {
  if (a != nullptr && b != nullptr) {
    if (are_equal_numbers(*a, *b)) return;
    if (a->index() == b->index()) {
      if (a->as<GraphId>() != nullptr) return;
      if (const auto* list = a->as<List>()) return compare_lists(kind, name, *list, *b->as<List>());
      if (const auto* map = a->as<Map>())
        return compare_entries(kind, concat(name, '.'), map->entries, b->as<Map>()->entries);
      if (const auto* tensor = a->as<TensorId>())
        return compare_tensors(name, *tensor, *b->as<TensorId>());
      if (const auto* type = a->as<const Type*>();
          type != nullptr && (*type)->known() == (*b->as<const Type*>())->known() &&
          !types_differ(context_, **type, **b->as<const Type*>(), true))
        return;
    }
  }
  if ((a != nullptr && is_left_out(*a)) || (b != nullptr && is_left_out(*b)))
    return context_.weights.note_left_out();
  if (a != nullptr && b != nullptr) return compare_leaves(kind, name, *a, *b);
  add(kind, name, a == nullptr ? "" : value_text(a_, *a, kWholeValue),
      b == nullptr ? "" : value_text(b_, *b, kWholeValue));
}

void Comparison::compare_entries(Kind kind, std::string_view prefix, Attributes a, Attributes b) {
  for_each_name(a, b, [&](std::string_view name, const AttributeValue* x, const AttributeValue* y) {
    compare_setting(kind, concat(prefix, name), x, y);
  });
}

void Comparison::compare_attributes(const Node& a, const Node& b) {
  const Operators& first = matching_.sides[0].operators;
  const Operators& second = matching_.sides[1].operators;
  const auto compare = [&](std::string_view name, const AttributeValue* x,
                           const AttributeValue* y) {
    if (x != nullptr && y != nullptr && are_equal_numbers(*x, *y)) return;
    if (first.is_bookkeeping(a, name) && second.is_bookkeeping(b, name)) return;
    if ((names_subgraph(a_, a, name, x) && names_subgraph(b_, b, name, y)) ||
        (spells_constant(a_, a, name) && spells_constant(b_, b, name)) ||
        (name == keys::kPayloadBytes && shows_payload(a) && shows_payload(b)))
      return;
    if (is_unrecorded(context_, a, name, x, y)) return context_.weights.note_unrecorded();
    if (x == nullptr) x = default_of_callee(a_, a, name);
    if (y == nullptr) y = default_of_callee(b_, b, name);
    if ((x == nullptr && first.is_default(a, {name, *y})) ||
        (y == nullptr && second.is_default(b, {name, *x})))
      return;
    // Such an attribute spells out an argument that holds operands, each format in its own way.
    const bool has_operands = context_.mixes_revisions()
                                  ? is_operand_role(a, name) || is_operand_role(b, name)
                                  : is_operand_role(a, name) && is_operand_role(b, name);
    if (has_operands && !context_.is_one_format() && (x == nullptr ? y : x)->as<List>() == nullptr)
      return;
    names_ = has_operands ? Names::operands : Names::themselves;
    compare_setting(Kind::attribute, name, x, y);
    names_ = Names::themselves;
  };
  if (context_.mixes_revisions()) {
    for_each_name(with_neutral_names(a_, a), with_neutral_names(b_, b), compare);
  } else {
    for_each_name(a.attributes, b.attributes, compare);
  }
}

}  // namespace irlens::matching
