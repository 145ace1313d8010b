#include <algorithm>

#include "dialects/equivalences.h"
#include "dialects/format_traits.h"
#include "diff/differences/comparison.h"
#include "diff/differences/equality.h"
#include "formats/snapshot/revision_one.h"
#include "model/attribute_lookup.h"
#include "model/left_out.h"
#include "model/metadata_keys.h"
#include "model/storage.h"

namespace irlens::diffing {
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

// Blanks out the names of operands in a Python expression, such as `size` in
// `(slice(None, size, None), 0)`. The operands themselves are compared by their sources.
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

// Whether the difference in an item would go unseen if its whole list were reported in its place.
bool is_hidden_in_list(const Facts& item) {
  const auto* a = item.state<AttributeValue>(0);
  const auto* b = item.state<AttributeValue>(1);
  if (a != nullptr && b != nullptr) return is_same_number_retyped(*a, *b);
  const auto* first = item.state<Constant>(0);
  const auto* second = item.state<Constant>(1);
  return item.deviation ||
         (first != nullptr && second != nullptr && are_equal_types(first->type, second->type));
}

State state_of(const AttributeValue* value) {
  return value == nullptr ? State(Absent{}) : State(*value);
}

bool names_subgraph(const Model& model, const Node& node, std::string_view name,
                    const AttributeValue* value) {
  if (value == nullptr || value->as<GraphId>() != nullptr) return true;
  return !traits_of(model).attributes_hold_subgraphs &&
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
  return tensor != TensorId::none && (traits_of(model).attributes_hold_weights ||
                                      Storage::data(model, tensor).missing.empty() ||
                                      find<TensorId>(node.attributes, name) != nullptr);
}

// Whether two nodes name the same axis, one from the front and one from the end. Null stands for a
// node that leaves the attribute at its default.
bool name_same_axis(const Matching& matching, const std::array<const Node*, 2>& nodes,
                    std::string_view name, const std::array<const AttributeValue*, 2>& values) {
  bool is_same = false;
  for (const int side : {0, 1}) {
    if (values[side] == nullptr) continue;
    const auto axis =
        axis_from_other_end(matching.model(side), *nodes[side], {name, *values[side]});
    if (!axis) continue;
    const AttributeValue* other = values[1 - side];
    is_same = other != nullptr
                  ? are_identical_numbers(*axis, *other)
                  : matching.sides[1 - side].operators.is_default(*nodes[1 - side], {name, *axis});
    if (!is_same) break;
  }
  return is_same;
}

// Whether a snapshot of an earlier revision could not have held what the other side has.
bool is_unrecorded(const Context& context, const Node& node, std::string_view name,
                   const AttributeValue* a, const AttributeValue* b) {
  if (!context.mixes_revisions()) return false;
  if (a == nullptr || b == nullptr) {
    return context.is_earlier_revision(a == nullptr ? 0 : 1) &&
           snapshot_format::is_later_attribute(context.matching.model(0), node, name);
  }
  // Revision 1 stored the element type in an unnamed argument as a number.
  return name == "dtype" &&
         (a->as<std::int64_t>() == nullptr) != (b->as<std::int64_t>() == nullptr);
}

}  // namespace

void Comparison::compare_leaves(Kind kind, const Subject& subject, const AttributeValue& a,
                                const AttributeValue& b) {
  const auto first = text_in(a);
  const auto second = text_in(b);
  if (first && second && names_ == Names::weights) {
    const ValueId x = context_.named(0, graphs_[0], *first);
    const ValueId y = context_.named(1, graphs_[1], *second);
    if (x != ValueId::none && y != ValueId::none && a_[x].tensor != TensorId::none &&
        b_[y].tensor != TensorId::none)
      return compare_tensors(subject, a_[x].tensor, b_[y].tensor);
  }
  if (are_equal_values(a_, a, b_, b)) return;
  if (names_ == Names::operands && a.as<Verbatim>() != nullptr && b.as<Verbatim>() != nullptr &&
      without_operands(a.as<Verbatim>()->text) == without_operands(b.as<Verbatim>()->text))
    return;
  // Within one format 2 and 2.0 differ, since in PyTorch they promote an integer tensor
  // differently.
  if (!context_.is_one_format() && is_same_number_retyped(a, b)) return;
  add(kind, subject, a, b);
}

// A short list is reported whole, and a long one by its first item that differs.
void Comparison::compare_lists(Kind kind, const Subject& subject, List a, List b) {
  constexpr std::size_t kShortList = 8;
  const std::size_t before = differences.size();
  if (a.items.size() == b.items.size()) {
    const bool is_short = a.items.size() <= kShortList;
    for (std::size_t i = 0; i < a.items.size() && (is_short || differences.size() == before); ++i) {
      if (!are_identical_numbers(a.items[i], b.items[i]))
        compare_setting(kind, subject.at(i), &a.items[i], &b.items[i]);
    }
    if (!is_short || std::ranges::all_of(std::span(differences).subspan(before), is_hidden_in_list))
      return;
  }
  differences.resize(before);
  add(kind, subject, AttributeValue(a), AttributeValue(b));
}

void Comparison::compare_setting(Kind kind, const Subject& subject, const AttributeValue* a,
                                 const AttributeValue* b) {
  if (a != nullptr && b != nullptr && a->index() == b->index()) {
    if (are_identical_numbers(*a, *b) || a->as<GraphId>() != nullptr) return;
    if (const auto* list = a->as<List>())
      return compare_lists(kind, subject, *list, *b->as<List>());
    if (const auto* map = a->as<Map>()) {
      return for_each_name(
          map->entries, b->as<Map>()->entries,
          [&](std::string_view key, const AttributeValue* x, const AttributeValue* y) {
            compare_setting(kind, subject.at(key), x, y);
          });
    }
    if (const auto* tensor = a->as<TensorId>())
      return compare_tensors(subject, *tensor, *b->as<TensorId>());
    if (const auto* type = a->as<const Type*>();
        type != nullptr && (*type)->known() == (*b->as<const Type*>())->known() &&
        !types_differ(context_, **type, **b->as<const Type*>(), true))
      return;
  }
  if ((a != nullptr && is_left_out(*a)) || (b != nullptr && is_left_out(*b))) {
    ++context_.gaps.left_out_values;
  } else if (a != nullptr && b != nullptr) {
    compare_leaves(kind, subject, *a, *b);
  } else {
    add(kind, subject, state_of(a), state_of(b));
  }
}

// Any attribute of one side may be among those that the other has not decoded.
bool Comparison::is_one_undecoded(Attributes a, Attributes b) {
  const auto is_undecoded = [](const Model& model, Attributes attributes) {
    return std::ranges::any_of(attributes, [&](const Attribute& each) {
      return each.value.as<TensorId>() != nullptr && each.name.ends_with("properties") &&
             traits_of(model).has_undecoded_properties;
    });
  };
  if (is_undecoded(a_, a) == is_undecoded(b_, b)) return false;
  ++context_.gaps.left_out_values;
  return true;
}

void Comparison::compare_attribute_defaults(const Graph& a, const Graph& b) {
  const bool are_settings = traits_of(a_).functions_have_settings;
  if (are_settings != traits_of(b_).functions_have_settings ||
      is_one_undecoded(a.attributes, b.attributes))
    return;
  const Property property = are_settings ? Property::attribute : Property::attribute_default;
  for_each_name(a.attributes, b.attributes,
                [&](std::string_view name, const AttributeValue* x, const AttributeValue* y) {
                  compare_setting(Kind::attribute, {property, name}, x, y);
                });
}

void Comparison::compare_attributes(const Node& a, const Node& b) {
  if (is_one_undecoded(a.attributes, b.attributes)) return;
  const Operators& first = matching_.sides[0].operators;
  const Operators& second = matching_.sides[1].operators;
  const auto compare = [&](std::string_view name, const AttributeValue* x,
                           const AttributeValue* y) {
    if (x != nullptr && y != nullptr && are_identical_numbers(*x, *y)) return;
    if (first.is_bookkeeping(a, name) && second.is_bookkeeping(b, name)) return;
    if ((names_subgraph(a_, a, name, x) && names_subgraph(b_, b, name, y)) ||
        (spells_constant(a_, a, name) && spells_constant(b_, b, name)) ||
        (name == keys::kPayloadBytes && shows_payload(a) && shows_payload(b)))
      return;
    if (is_unrecorded(context_, a, name, x, y)) {
      context_.gaps.has_unrecorded_facts = true;
      return;
    }
    if (x == nullptr) x = default_of_callee(a_, a, name);
    if (y == nullptr) y = default_of_callee(b_, b, name);
    if ((x == nullptr && first.is_default(a, {name, *y})) ||
        (y == nullptr && second.is_default(b, {name, *x})))
      return;
    if (name_same_axis(matching_, {&a, &b}, name, {x, y})) return;
    // An attribute that is named like an operand spells out the argument that holds that operand,
    // which each format does in its own way.
    const bool has_operands = context_.mixes_revisions()
                                  ? is_operand_role(a, name) || is_operand_role(b, name)
                                  : is_operand_role(a, name) && is_operand_role(b, name);
    if (has_operands && !context_.is_one_format() && (x == nullptr ? y : x)->as<List>() == nullptr)
      return;
    names_ = has_operands ? Names::operands : Names::themselves;
    compare_setting(Kind::attribute, Subject::attribute(name), x, y);
    names_ = Names::themselves;
  };
  if (context_.mixes_revisions()) {
    for_each_name(snapshot_format::with_common_names(a_, a),
                  snapshot_format::with_common_names(b_, b), compare);
  } else {
    for_each_name(a.attributes, b.attributes, compare);
  }
}

}  // namespace irlens::diffing
