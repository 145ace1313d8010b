#include "diff/differences/comparison.h"

#include <algorithm>

#include "dialects/equivalences.h"
#include "diff/differences/equality.h"
#include "irlens/error.h"
#include "model/attribute_lookup.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens::diffing {
namespace {

using matching::is_setting_type;

// Text formats have several spellings for one type, so there a spelling counts only if the element
// type is unknown.
bool spellings_differ(const Context& context, const Type& a, const Type& b) {
  if (!context.is_one_format() || a.spelling.empty() || b.spelling.empty()) return false;
  const bool are_unknown = a.element == ElementType::unknown && b.element == ElementType::unknown;
  return a.spelling != b.spelling && (are_unknown || context.format(0).has_canonical_type_spelling);
}

// A sparse constant is another spelling of the dense one.
bool tensors_differ_in_type(const Context& context, Type a, Type b) {
  for (Type* type : {&a, &b}) {
    if (type->kind == Type::Kind::sparse) type->kind = Type::Kind::tensor;
    if (type->element != ElementType::unknown) type->spelling = {};
  }
  return types_differ(context, a, b) || (a.ranked && b.ranked && a.element != b.element);
}

bool differ_only_in_element_type(const Type& a, const Type& b) {
  return a.kind == Type::Kind::tensor && b.kind == Type::Kind::tensor && a.element != b.element &&
         have_equal_shapes(a, b);
}

// For small tensors of one shape and two element types. `false` is not taken for 0, and elements
// that cannot be read show no difference.
bool show_different_elements(const Reading& a, const Reading& b) {
  if (a.type().element == ElementType::boolean || b.type().element == ElementType::boolean)
    return true;
  try {
    return deviation(a, b).differing > 0;
  } catch (const Error&) {
    return false;
  }
}

bool is_payload(const Value& value) {
  const auto* role = find<std::string_view>(value.metadata, keys::kRole);
  return role != nullptr && *role == keys::kPayloadRole;
}

// A parameter named `w1` looks auto-numbered, but its role shows that a person chose the name.
bool has_chosen_name(const Value& value) {
  const auto* role = find<std::string_view>(value.metadata, keys::kRole);
  return !matching::is_generated_name(value.name) ||
         (role != nullptr &&
          (role->starts_with("parameter ") || role->starts_with("buffer ") ||
           (role->starts_with("attribute ") && !role->starts_with("attribute _"))));
}

bool is_mutable(const Side& side, ValueId id) {
  const auto* role = find<std::string_view>(side.model[id].metadata, keys::kRole);
  if (role == nullptr) return false;
  if (role->starts_with("buffer ") || *role == "initial state") return true;
  return std::ranges::any_of(side.model.users(id), [&](NodeId user) {
    const Node& node = side.model[user];
    const auto place = std::ranges::find(node.inputs, id, &Operand::value);
    return place != node.inputs.end() && side.operators.writes(node, place - node.inputs.begin());
  });
}

}  // namespace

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

// Many operators pass their operands' strides on, so all nodes upstream of a reader are marked.
bool Context::are_strides_observed(int side, NodeId node) {
  const Model& model = matching.model(side);
  std::vector<bool>& is_marked = are_strides_observed_[side];
  if (!is_marked.empty()) return is_marked[row(node)];
  is_marked.resize(model.nodes().size());
  std::vector<NodeId> pending;
  const auto mark = [&](NodeId id) {
    if (id == NodeId::none || is_marked[row(id)]) return;
    is_marked[row(id)] = true;
    pending.push_back(id);
  };
  for (const NodeId id : node_ids(model)) {
    if (reads_strides(model, model[id])) mark(id);
  }
  while (!pending.empty()) {
    const Node& next = model[pending.back()];
    pending.pop_back();
    for_each_input(next, [&](ValueId input) { mark(model[input].producer); });
    mark(model[next.graph].parent);
    for (const Subgraph& inner : next.subgraphs) {
      for (const Port& port : model[inner.graph].outputs) {
        if (port.value != ValueId::none) mark(model[port.value].producer);
      }
    }
  }
  return is_marked[row(node)];
}

// Any two symbolic sizes agree here; the class Symbols compares how they are tied.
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

void Comparison::add(Kind kind, Subject subject, State a, State b) {
  differences.push_back({kind, std::move(subject), {std::move(a), std::move(b)}});
}

void Comparison::add_types(Kind kind, Subject subject, const Type& a, const Type& b) {
  add(kind, std::move(subject), a, b);
  differences.back().only_element_type = differ_only_in_element_type(a, b);
}

// Two small tensors are reported with their elements, and others by their types.
void Comparison::add_constants(const Subject& subject, TensorId a, TensorId b) {
  const Type& first = a_[a].type;
  const Type& second = b_[b].type;
  if (!is_setting_type(first) || !is_setting_type(second))
    return add_types(Kind::constant, subject, first, second);
  add(Kind::constant, subject, Constant{a, first}, Constant{b, second});
  differences.back().only_element_type =
      differ_only_in_element_type(first, second) && !show_different_elements({&a_, a}, {&b_, b});
}

// For tensors in attributes and metadata. A vector of bytes there is a payload or options, so it is
// compared even if weights are ignored.
void Comparison::compare_tensors(const Subject& subject, TensorId a, TensorId b) {
  const bool is_opaque = a_[a].type.element == ElementType::uint8 && a_[a].type.dims.size() == 1;
  const bool are_small = is_setting_type(a_[a].type) && is_setting_type(b_[b].type);
  if (tensors_differ_in_type(context_, a_[a].type, b_[b].type)) return add_constants(subject, a, b);
  const Reading first{&a_, a};
  const Reading second{&b_, b};
  const auto found = context_.weights.compare(first, second, !is_opaque && !are_small);
  if (!found || found->differing == 0) return;
  if (are_small) return add_constants(subject, a, b);
  differences.push_back(
      {Kind::attribute, subject, {Elements{is_opaque}, Elements{is_opaque}}, found});
  if (!is_opaque) context_.weights.list({{first, second}, {}, *found, subject});
}

void Comparison::compare_constants(const Part& part, ValueId a, ValueId b) {
  const Subject subject = Subject::of(part);
  const ValueId x = matching_.sides[0].constants[row(a)];
  const ValueId y = matching_.sides[1].constants[row(b)];
  const Reading first = context_.forms[0].stored_reading(x);
  const Reading second = context_.forms[1].stored_reading(y);
  const bool are_small = is_setting_type(first.type()) && is_setting_type(second.type());
  if (tensors_differ_in_type(context_, first.type(), second.type()))
    return add_constants(subject, first.tensor, second.tensor);
  if (skips_weights && !are_small) return;
  const auto found = context_.weights.compare(first, second, !are_small && !is_payload(a_[x]));
  if (found && found->differing > 0) {
    if (are_small) {
      add_constants(subject, first.tensor, second.tensor);
    } else {
      differences.push_back({Kind::weight, subject, {Name{a_[x].name}, Name{b_[y].name}}, found});
    }
    context_.weights.list({{first, second}, {a_[x].name, b_[y].name}, *found});
  } else if ((!found && are_names_swapped(x, y)) || are_different_buffers(x, y)) {
    add(Kind::operand, subject, Name{a_[x].name}, Name{b_[y].name});
  }
  if (a_[x].type.known() && b_[y].type.known() &&
      tensors_differ_in_type(context_, a_[x].type, b_[y].type))
    add_types(Kind::constant, subject, a_[x].type, b_[y].type);
  if (!a_[x].metadata.empty() || !b_[y].metadata.empty())
    compare_metadata(Owner::value, part, a_[x].metadata, b_[y].metadata);
}

// Two mutable buffers can start with equal values and still be different state. A buffer is
// identified by the value that is written back to it, or else by the nodes that read it.
bool Comparison::are_different_buffers(ValueId a, ValueId b) const {
  if (!context_.is_one_format() ||
      (!is_mutable(matching_.sides[0], a) && !is_mutable(matching_.sides[1], b)))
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

// For values that cannot be compared. Two names are not a renaming if one model has both.
bool Comparison::are_names_swapped(ValueId a, ValueId b) const {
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

// The value itself or, if an added or removed node gives it, the nearest matched values upstream.
std::vector<ValueId> Comparison::matched_sources(int side, ValueId value) const {
  constexpr std::size_t kMaxSteps = 64;
  const Model& model = matching_.model(side);
  std::vector<ValueId> pending{value};
  std::vector<ValueId> sources;
  for (std::size_t next = 0; next < std::min(pending.size(), kMaxSteps); ++next) {
    pending[next] = matching_.resolved(side, pending[next]);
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
           (a_[a].kind != Value::Kind::undefined || !are_names_swapped(a, b));
  if (a_[a].producer == NodeId::none) return true;
  const Group& group = matching_.groups[source];
  const auto place = [](const Model& model, ValueId id) {
    const auto results = model[model[id].producer].outputs;
    return std::ranges::find(results, id) - results.begin();
  };
  return group.nodes[0].size() + group.nodes[1].size() > 2 || place(a_, a) == place(b_, b);
}

bool Comparison::is_same_source(ValueId a, ValueId b) const {
  a = matching_.resolved(0, a);
  b = matching_.resolved(1, b);
  if (!matching_.is_free(0, a_[a].producer) && !matching_.is_free(1, b_[b].producer))
    return is_same_value(a, b);
  const std::vector<ValueId> older = matched_sources(0, a);
  const std::vector<ValueId> newer = matched_sources(1, b);
  return older.empty() || newer.empty() || std::ranges::any_of(older, [&](ValueId x) {
           return std::ranges::any_of(newer, [&](ValueId y) { return is_same_value(x, y); });
         });
}

State Comparison::source_of(int side, ValueId value) const {
  if (value == ValueId::none) return Absent{};
  const TensorId tensor = matching_.sides[side].tensor_behind(value);
  return Source{value, tensor,
                tensor == TensorId::none && matching_.model(side)[value].producer != NodeId::none};
}

bool Comparison::have_equal_layouts(ValueId a, ValueId b) const {
  constexpr std::string_view kLayoutKeys[] = {keys::kFormat, keys::kQuantization, "strides",
                                              "device"};
  if (a_[a].metadata.empty() && b_[b].metadata.empty()) return true;
  return std::ranges::all_of(kLayoutKeys, [&](std::string_view key) {
    const AttributeValue* x = entry_named(a_[a].metadata, key);
    const AttributeValue* y = entry_named(b_[b].metadata, key);
    return x == nullptr || y == nullptr ? x == y : are_equal_values(a_, *x, b_, *y);
  });
}

void Comparison::compare_values(const Part& part, ValueId a, ValueId b) {
  a = matching_.resolved(0, a);
  b = matching_.resolved(1, b);
  const bool is_first_constant = matching_.sides[0].tensor_behind(a) != TensorId::none;
  const bool is_second_constant = matching_.sides[1].tensor_behind(b) != TensorId::none;
  if (is_first_constant && is_second_constant) {
    compare_constants(part, a, b);
  } else if (is_first_constant || is_second_constant) {
    add(Kind::constant, Subject::of(part), source_of(0, a), source_of(1, b));
  } else if (a == ValueId::none || b == ValueId::none ? a != b : !is_same_source(a, b)) {
    add(Kind::operand, Subject::of(part), source_of(0, a), source_of(1, b));
  } else if (a != ValueId::none) {
    has_retyped_operand = has_retyped_operand ||
                          types_differ(context_, stated_type(a_, a), stated_type(b_, b)) ||
                          !have_equal_layouts(a, b);
  }
}

}  // namespace irlens::diffing
