#include "diff/comparison.h"

#include <algorithm>

#include "analysis/structure/value_text.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/weight_forms.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/names.h"

namespace irlens::matching {
namespace {

// Text formats have several spellings for one type.
bool spellings_differ(const Context& context, const Type& a, const Type& b) {
  if (!context.is_one_format() || a.spelling.empty() || b.spelling.empty()) return false;
  const std::string_view format = context.matching.model(0).info().format;
  const bool are_unknown = a.element == ElementType::unknown && b.element == ElementType::unknown;
  return a.spelling != b.spelling && (are_unknown || format == "pte" || format == "tflite" ||
                                      format == "onnx" || format == "hlo");
}

// A sparse constant is another spelling of the dense one.
bool tensors_differ_in_type(const Context& context, Type a, Type b) {
  for (Type* type : {&a, &b}) {
    if (type->kind == Type::Kind::sparse) type->kind = Type::Kind::tensor;
    if (type->element != ElementType::unknown) type->spelling = {};
  }
  return types_differ(context, a, b) || (a.ranked && b.ranked && a.element != b.element);
}

std::string layout_text(const Model& model, ValueId id) {
  std::string text;
  for (const Attribute& entry : model[id].metadata) {
    if (entry.name == keys::kFormat || entry.name == keys::kQuantization ||
        entry.name == "strides" || entry.name == "device")
      text += value_text(model, entry.value, {});
  }
  return text;
}

bool is_payload(const Value& value) {
  const auto* role = find<std::string_view>(value.metadata, keys::kRole);
  return role != nullptr && *role == keys::kPayloadRole;
}

// A module's own `w1` ends in a number too, but PyTorch says where it came from.
bool has_chosen_name(const Value& value) {
  const auto* role = find<std::string_view>(value.metadata, keys::kRole);
  return !is_generated_name(value.name) ||
         (role != nullptr &&
          (role->starts_with("parameter ") || role->starts_with("buffer ") ||
           (role->starts_with("attribute ") && !role->starts_with("attribute _"))));
}

bool may_change(const Side& side, ValueId id) {
  const auto* role = find<std::string_view>(side.model[id].metadata, keys::kRole);
  if (role == nullptr) return false;
  if (role->starts_with("buffer ") || *role == "initial state") return true;
  return std::ranges::any_of(side.model.users(id), [&](NodeId user) {
    const Node& node = side.model[user];
    const auto place = std::ranges::find(node.inputs, id, &Operand::value);
    return place != node.inputs.end() && side.operators.writes(node, place - node.inputs.begin());
  });
}

std::string small_tensor_text(const Model& model, TensorId id) {
  return value_text(model, id, {.max_items = SIZE_MAX, .read_weights = true});
}

}  // namespace

ValueId Context::named(int side, GraphId graph, std::string_view name) {
  const Model& model = matching.model(side);
  if (names_[side].empty()) {
    names_[side].emplace(std::pair(GraphId::none, ""), ValueId::none);
    for (const ValueId id : value_ids(model)) {
      if (model[id].kind != Value::Kind::result)
        names_[side].emplace(std::pair(model[id].graph, model[id].name), id);
    }
  }
  const auto found = names_[side].find({graph, name});
  return found == names_[side].end() ? ValueId::none : found->second;
}

ValueId Context::next_value_of(int side, ValueId weight) {
  const Model& model = matching.model(side);
  if (next_values_[side].emplace(ValueId::none, ValueId::none).second) {
    for (const ValueId id : value_ids(model)) {
      if (const auto* target = find<Reference>(model[id].metadata, "written_to"))
        next_values_[side].emplace(named(side, model[id].graph, target->name), id);
    }
  }
  const auto found = next_values_[side].find(weight);
  return found == next_values_[side].end() ? ValueId::none : found->second;
}

Symbols& Context::symbols_of(GraphId graph) {
  const Model& model = matching.model(0);
  while (model[graph].parent != NodeId::none) graph = model[model[graph].parent].graph;
  return symbols_[graph];
}

// Symbols compares which sizes are tied.
bool types_differ(const Context& context, const Type& a, const Type& b, bool is_port) {
  if (!a.known() || !b.known()) return false;
  const bool has_elements = a.element != ElementType::unknown && b.element != ElementType::unknown;
  if (a.kind != b.kind || (has_elements && a.element != b.element) ||
      spellings_differ(context, a, b))
    return true;
  if (!std::ranges::equal(a.children, b.children, [&](const Type& x, const Type& y) {
        return !types_differ(context, x, y);
      }))
    return true;
  if (!a.ranked || !b.ranked) return is_port && a.ranked != b.ranked;
  return !std::ranges::equal(a.dims, b.dims, [&](const Dim& x, const Dim& y) {
    const bool is_bound =
        context.is_one_format() && (x.symbol.starts_with("<=") || y.symbol.starts_with("<="));
    return x.is_static() == y.is_static() &&
           (x.is_static() ? x.size == y.size : !is_bound || x.symbol == y.symbol);
  });
}

void Comparison::add(Kind kind, std::string_view name, std::string a, std::string b) {
  differences.push_back({kind, printable(name), std::move(a), std::move(b)});
}

// For tensors in attributes and metadata. Bytes there are a payload or options, and no weight.
void Comparison::compare_tensors(std::string_view name, TensorId a, TensorId b) {
  const bool is_opaque = a_[a].type.element == ElementType::uint8 && a_[a].type.dims.size() == 1;
  const bool are_small = is_setting_type(a_[a].type) && is_setting_type(b_[b].type);
  const auto text = [&](const Model& model, TensorId id) {
    return are_small ? small_tensor_text(model, id) : printable(to_string(model[id].type));
  };
  if (tensors_differ_in_type(context_, a_[a].type, b_[b].type))
    return add(Kind::constant, name, text(a_, a), text(b_, b));
  const Reading first{&a_, a};
  const Reading second{&b_, b};
  const auto found = context_.weights.compare(first, second, !is_opaque && !are_small);
  if (!found || found->differing == 0) return;
  if (are_small) {
    add(Kind::constant, name, text(a_, a), text(b_, b));
  } else if (is_opaque) {
    add(Kind::attribute, name, counted(found->elements, "byte"),
        concat("other content in ", counted(found->differing, "byte")));
  } else {
    differences.push_back({Kind::attribute, printable(name), {}, {}, found->largest});
    context_.weights.list(first, name, second, name, *found);
  }
}

void Comparison::compare_constants(std::string_view name, ValueId a, ValueId b) {
  const ValueId x = matching_.sides[0].constants[row(a)];
  const ValueId y = matching_.sides[1].constants[row(b)];
  const Reading first = stored_reading(context_, 0, x);
  const Reading second = stored_reading(context_, 1, y);
  const bool are_small = is_setting_type(first.type()) && is_setting_type(second.type());
  const auto add_whole = [&] {
    const auto text = [&](const Reading& side) {
      return are_small ? small_tensor_text(*side.model, side.tensor)
                       : printable(to_string(side.type()));
    };
    add(Kind::constant, name, text(first), text(second));
  };
  if (tensors_differ_in_type(context_, first.type(), second.type())) return add_whole();
  if (skips_weights && !are_small) return;
  const auto found = context_.weights.compare(first, second, !are_small && !is_payload(a_[x]));
  if (found && found->differing > 0) {
    are_small ? add_whole()
              : differences.push_back({Kind::weight, printable(name), printable(a_[x].name),
                                       printable(b_[y].name), found->largest});
    context_.weights.list(first, a_[x].name, second, b_[y].name, *found);
  } else if ((!found && are_names_crossed(x, y)) || are_other_states(x, y)) {
    add(Kind::operand, name, printable(a_[x].name), printable(b_[y].name));
  }
  if (a_[x].type.known() && b_[y].type.known() &&
      tensors_differ_in_type(context_, a_[x].type, b_[y].type))
    add(Kind::constant, name, printable(to_string(a_[x].type)), printable(to_string(b_[y].type)));
  if (!a_[x].metadata.empty() || !b_[y].metadata.empty())
    compare_metadata(Owner::value, concat(" of ", name), a_[x].metadata, b_[y].metadata);
}

// Two weights that a run changes are not one just because they start with equal values. Each is
// known by what is written back to it, or else by all that read it.
bool Comparison::are_other_states(ValueId a, ValueId b) const {
  if (!context_.is_one_format() ||
      (!may_change(matching_.sides[0], a) && !may_change(matching_.sides[1], b)))
    return false;
  const std::array next{context_.next_value_of(0, a), context_.next_value_of(1, b)};
  if (next[0] != ValueId::none && next[1] != ValueId::none)
    return !is_same_source(next[0], next[1]);
  const auto has_own_user = [&](int side, ValueId own, ValueId other) {
    return std::ranges::any_of(matching_.model(side).users(own), [&](NodeId user) {
      const NodeId partner = matching_.partner_of(side, user);
      return partner != NodeId::none &&
             matching_.sides[side][user].op == matching_.sides[1 - side][partner].op &&
             !std::ranges::binary_search(matching_.model(1 - side).users(other), partner);
    });
  };
  return has_own_user(0, a, b) || has_own_user(1, b, a) ||
         (next[0] != next[1] && !context_.mixes_revisions());
}

// Where values cannot tell, it is no renaming if both models have both names.
bool Comparison::are_names_crossed(ValueId a, ValueId b) const {
  return a_[a].name != b_[b].name && has_chosen_name(a_[a]) && has_chosen_name(b_[b]) &&
         (context_.named(1, b_[b].graph, a_[a].name) != ValueId::none ||
          context_.named(0, a_[a].graph, b_[b].name) != ValueId::none);
}

bool Comparison::are_counterparts(ValueId a, ValueId b) const {
  if (a == ValueId::none || b == ValueId::none || a_[a].kind != b_[b].kind) return false;
  if (a_[a].kind == Value::Kind::input) return matching_.inputs[0][row(a)] == b;
  bool has_evidence = false;
  for (const NodeId user : a_.users(a)) {
    const NodeId partner = matching_.partner_of(0, user);
    if (partner == NodeId::none) continue;
    has_evidence = true;
    const auto place = [](const Node& node, ValueId id) {
      return std::ranges::find(node.inputs, id, &Operand::value) - node.inputs.begin();
    };
    if (std::ranges::binary_search(b_.users(b), partner) &&
        (matching_.sides[0][user].is_commutative || place(a_[user], a) == place(b_[partner], b)))
      return true;
  }
  return !has_evidence;
}

// The value itself, or those that the new or removed nodes above it read.
std::vector<ValueId> Comparison::matched_sources(int side, ValueId value) const {
  constexpr std::size_t kMostSteps = 64;
  const Model& model = matching_.model(side);
  std::vector<ValueId> pending{value};
  std::vector<ValueId> sources;
  for (std::size_t next = 0; next < std::min(pending.size(), kMostSteps); ++next) {
    const NodeId producer = model[pending[next]].producer;
    if (!matching_.is_free(side, producer)) {
      sources.push_back(pending[next]);
      continue;
    }
    for_each_input(model[producer], [&](ValueId input) { pending.push_back(input); });
  }
  return sources;
}

bool Comparison::is_same_value(ValueId a, ValueId b) const {
  const std::uint64_t source = matching_.source_of(0, a);
  if (source != matching_.source_of(1, b)) return false;
  if (source == kUnmatched)
    return a_[a].kind == b_[b].kind && a_[a].kind != Value::Kind::input &&
           (a_[a].kind != Value::Kind::undefined || !are_names_crossed(a, b));
  if (a_[a].producer == NodeId::none) return true;
  const Group& group = matching_.groups[source];
  const auto place = [](const Model& model, ValueId id) {
    const auto results = model[model[id].producer].outputs;
    return std::ranges::find(results, id) - results.begin();
  };
  return group.nodes[0].size() + group.nodes[1].size() > 2 || place(a_, a) == place(b_, b);
}

bool Comparison::is_same_source(ValueId a, ValueId b) const {
  if (!matching_.is_free(0, a_[a].producer) && !matching_.is_free(1, b_[b].producer))
    return is_same_value(a, b);
  const std::vector<ValueId> older = matched_sources(0, a);
  const std::vector<ValueId> newer = matched_sources(1, b);
  return older.empty() || newer.empty() || std::ranges::any_of(older, [&](ValueId x) {
           return std::ranges::any_of(newer, [&](ValueId y) { return is_same_value(x, y); });
         });
}

std::string Comparison::source_text(int side, ValueId value) const {
  if (value == ValueId::none) return {};
  const Model& model = matching_.model(side);
  if (const TensorId tensor = matching_.sides[side].tensor_behind(value); tensor != TensorId::none)
    return value_text(model, tensor, kWholeValue);
  const NodeId producer = model[value].producer;
  if (producer == NodeId::none) return printable(model[value].name);
  const auto results = model[producer].outputs;
  return concat(results.size() > 1
                    ? concat("result ", std::ranges::find(results, value) - results.begin(), " of ")
                    : "",
                node_address(model, producer), ' ', printable(model[producer].op));
}

void Comparison::compare_values(std::string_view name, ValueId a, ValueId b) {
  const bool is_first_constant = matching_.sides[0].tensor_behind(a) != TensorId::none;
  const bool is_second_constant = matching_.sides[1].tensor_behind(b) != TensorId::none;
  if (is_first_constant && is_second_constant) {
    compare_constants(name, a, b);
  } else if (is_first_constant || is_second_constant) {
    add(Kind::constant, name, source_text(0, a), source_text(1, b));
  } else if (a == ValueId::none || b == ValueId::none ? a != b : !is_same_source(a, b)) {
    add(Kind::operand, name, source_text(0, a), source_text(1, b));
  } else if (a != ValueId::none) {
    has_retyped_operand = has_retyped_operand || types_differ(context_, a_[a].type, b_[b].type) ||
                          layout_text(a_, a) != layout_text(b_, b);
  }
}

}  // namespace irlens::matching
