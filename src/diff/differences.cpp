#include "diff/differences.h"

#include <algorithm>
#include <map>

#include "analysis/value_text.h"
#include "analysis/weight_summary.h"
#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/storage.h"

namespace irlens::matching {
namespace {

using Kind = Difference::Kind;

// Exporters make up the names of symbols, so only a known size or rank can differ.
bool types_differ(const Type& a, const Type& b, bool is_port = false) {
  if (!a.known() || !b.known()) return false;
  const bool has_elements = a.element != ElementType::unknown && b.element != ElementType::unknown;
  if (a.kind != b.kind || (has_elements && a.element != b.element)) return true;
  if (!std::ranges::equal(a.children, b.children,
                          [](const Type& x, const Type& y) { return !types_differ(x, y); }))
    return true;
  if (!a.ranked || !b.ranked) return is_port && a.ranked != b.ranked;
  return !std::ranges::equal(a.dims, b.dims, [](const Dim& x, const Dim& y) {
    const bool is_bound = x.symbol.starts_with("<=") && y.symbol.starts_with("<=");
    return x.is_static() == y.is_static() &&
           (x.is_static() ? x.size == y.size : !is_bound || x.symbol == y.symbol);
  });
}

std::string storage_of(const Model& model, ValueId id) {
  std::string text;
  for (const Attribute& entry : model[id].metadata) {
    if (entry.name == keys::kFormat || entry.name == keys::kQuantization)
      text += value_text(model, entry.value, kWholeValue);
  }
  return text;
}

class Comparison {
 public:
  Comparison(const Matching& matching, const DiffOptions& options)
      : matching_(matching), a_(matching.model(0)), b_(matching.model(1)), options_(options) {}

  void compare_attributes(const Node& a, const Node& b);
  void compare_operands(NodeId a, NodeId b);
  void compare_values(std::string_view name, ValueId a, ValueId b);
  void compare_tensors(std::string_view name, TensorId a, TensorId b);
  void compare_results(const Node& a, const Node& b);
  void compare_weights(const Group& group);
  void add(Kind kind, std::string_view name, std::string a, std::string b) {
    differences.push_back({kind, printable(name), std::move(a), std::move(b)});
  }

  std::vector<Difference> differences;
  bool has_retyped_operand = false;

 private:
  std::vector<ValueId> matched_sources(int side, ValueId value) const;
  bool is_same_value(ValueId a, ValueId b) const;
  bool is_same_source(ValueId a, ValueId b) const;
  std::string source_text(int side, ValueId value) const;

  const Matching& matching_;
  const Model& a_;
  const Model& b_;
  const DiffOptions& options_;
};

void Comparison::compare_tensors(std::string_view name, TensorId a, TensorId b) {
  const bool are_settings = is_setting(a_, a) && is_setting(b_, b);
  if (types_differ(a_[a].type, b_[b].type) ||
      (are_settings && Storage::data(a_, a).resident != Storage::data(b_, b).resident)) {
    add(Kind::constant, name, are_settings ? value_text(a_, a, kWholeValue) : to_string(a_[a].type),
        are_settings ? value_text(b_, b, kWholeValue) : to_string(b_[b].type));
  } else if (options_.weights && !are_settings) {
    try {
      if (const double largest = largest_difference(a_, a, b_, b); largest != 0)
        differences.push_back({Kind::weight, printable(name), {}, {}, largest});
    } catch (const Error& error) {
      fail("cannot compare weights: {}", error.what());
    }
  }
}

void Comparison::compare_attributes(const Node& a, const Node& b) {
  const auto named = [](const Node& node, std::string_view name) {
    const auto found = std::ranges::find(node.attributes, name, &Attribute::name);
    return found == node.attributes.end() ? nullptr : &found->value;
  };
  // Such an attribute only spells out operands, or the names of what the node came from.
  const auto is_compared = [&](const Node& node, const Attribute& entry) {
    return entry.value.as<GraphId>() == nullptr && entry.name != "ONNX" &&
           entry.name != "StreamId" &&
           (std::ranges::count(node.inputs, entry.name, &Operand::name) == 0 ||
            entry.value.as<List>() != nullptr);
  };
  const auto without_names = [](const Model& model, const Node& node, const Attribute& entry) {
    const List* list = entry.value.as<List>();
    if (list == nullptr || std::ranges::count(node.inputs, entry.name, &Operand::name) == 0)
      return value_text(model, entry.value, kWholeValue);
    std::vector<std::string> items;
    for (const AttributeValue& item : list->items)
      items.push_back(item.as<Verbatim>() != nullptr ? "?" : value_text(model, item, kWholeValue));
    return concat('[', join(items, ", "), ']');
  };
  for (const Attribute& entry : a.attributes) {
    if (!is_compared(a, entry)) continue;
    const AttributeValue* other = named(b, entry.name);
    if (other == nullptr) {
      if (!is_assumed(a_, a, entry, b_))
        add(Kind::attribute, entry.name, value_text(a_, entry.value, kWholeValue), {});
    } else if (entry.value.as<TensorId>() != nullptr && other->as<TensorId>() != nullptr) {
      compare_tensors(entry.name, *entry.value.as<TensorId>(), *other->as<TensorId>());
    } else if (auto before = without_names(a_, a, entry),
               after = without_names(b_, b, {entry.name, *other});
               before != after) {
      add(Kind::attribute, entry.name, std::move(before), std::move(after));
    }
  }
  for (const Attribute& entry : b.attributes) {
    if (is_compared(b, entry) && named(a, entry.name) == nullptr && !is_assumed(b_, b, entry, a_))
      add(Kind::attribute, entry.name, {}, value_text(b_, entry.value, kWholeValue));
  }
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
  if (source == kUnmatched) return a_[a].kind == b_[b].kind && a_[a].kind != Value::Kind::input;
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
  const TensorId first = matching_.sides[0].tensor_behind(a);
  const TensorId second = matching_.sides[1].tensor_behind(b);
  if (first != TensorId::none && second != TensorId::none) {
    compare_tensors(name, first, second);
  } else if (a == ValueId::none || b == ValueId::none ? a != b
                                                      : first != second || !is_same_source(a, b)) {
    const bool is_constant = first != TensorId::none || second != TensorId::none;
    add(is_constant ? Kind::constant : Kind::operand, name, source_text(0, a), source_text(1, b));
  } else if (a != ValueId::none) {
    has_retyped_operand = has_retyped_operand || types_differ(a_[a].type, b_[b].type) ||
                          storage_of(a_, a) != storage_of(b_, b);
  }
}

// By role where both have the same ones, since TensorRT puts weights after any number of inputs.
std::vector<std::array<Operand, 2>> aligned_operands(const Node& a, const Node& b, bool by_role) {
  std::vector<std::array<Operand, 2>> pairs;
  for (const Operand& operand : a.inputs) pairs.emplace_back()[0] = operand;
  std::size_t next = 0;
  for (const Operand& operand : b.inputs) {
    std::size_t place = next;
    while (by_role && place < a.inputs.size() && a.inputs[place].name != operand.name) ++place;
    if (place >= a.inputs.size()) {
      pairs.emplace_back()[1] = operand;
    } else {
      pairs[place][1] = operand;
      next = place + 1;
    }
  }
  return pairs;
}

void Comparison::compare_operands(NodeId a, NodeId b) {
  const std::size_t before = differences.size();
  const auto operands = aligned_operands(
      a_[a], b_[b],
      a_.info().format == b_.info().format && qualified_op(a_[a]) == qualified_op(b_[b]));
  const std::size_t count = operands.size();
  const auto compare = [&](bool is_swapped) {
    for (std::size_t i = 0; i < count; ++i) {
      const Operand first = operands[i][0];
      const Operand second = operands[is_swapped ? 1 - i : i][1];
      const std::string_view name = first.name.empty() ? second.name : first.name;
      compare_values(name.empty() ? concat("operand ", i) : std::string(name), first.value,
                     second.value);
    }
  };
  compare(false);
  if (const std::size_t found = differences.size();
      found > before && count == 2 && matching_.sides[0][a].is_commutative) {
    compare(true);
    differences.resize(differences.size() == found ? before : found);
  }
}

void Comparison::compare_results(const Node& a, const Node& b) {
  const auto count = [](const Node& node) {
    return node.outputs.size() - std::ranges::count(node.outputs, ValueId::none);
  };
  if (count(a) != count(b)) add(Kind::attribute, "results", concat(count(a)), concat(count(b)));
  for (std::size_t i = 0; i < std::min(a.outputs.size(), b.outputs.size()); ++i) {
    const ValueId x = a.outputs[i];
    const ValueId y = b.outputs[i];
    if (x == ValueId::none || y == ValueId::none) continue;
    const auto name = [&](std::string_view what) {
      return a.outputs.size() == 1 ? std::string(what) : concat(what, " of result ", i);
    };
    if (types_differ(a_[x].type, b_[y].type)) {
      add(Kind::type, name("type"), printable(to_string(a_[x].type)),
          printable(to_string(b_[y].type)));
    } else if (storage_of(a_, x) != storage_of(b_, y) && a_.info().format == b_.info().format) {
      add(Kind::type, name("format"), storage_of(a_, x), storage_of(b_, y));
    }
  }
}

// In a fusion only weights that kept their name and type can be told to be the same.
void Comparison::compare_weights(const Group& group) {
  std::map<std::string_view, TensorId> older;
  for (const int side : {0, 1}) {
    const Model& model = matching_.model(side);
    for (const NodeId id : group.nodes[side]) {
      for_each_input(model[id], [&](ValueId value) {
        if (model[value].kind != Value::Kind::weight) return;
        const auto known = side == 0 ? older.emplace(model[value].name, model[value].tensor).first
                                     : older.find(model[value].name);
        if (side == 1 && known != older.end())
          compare_tensors(known->first, known->second, model[value].tensor);
      });
    }
  }
}

std::string placement_text(const Node& node) {
  return node.placement == nullptr
             ? ""
             : printable(node.placement->backend.empty() ? "tagged" : node.placement->backend);
}

}  // namespace

Pair compare_group(const Matching& matching, const Group& group, const DiffOptions& options) {
  checkpoint();
  Pair pair{group.nodes[0], group.nodes[1], Pair::Change::same, group.found_by};
  std::ranges::sort(pair.a);
  std::ranges::sort(pair.b);
  Comparison comparison(matching, options);
  if (pair.a.size() + pair.b.size() > 2) {
    pair.change = pair.a.size() >= pair.b.size() ? Pair::Change::fused : Pair::Change::split;
    if (options.weights) comparison.compare_weights(group);
    pair.differences = std::move(comparison.differences);
    return pair;
  }
  const Node& a = matching.model(0)[pair.a[0]];
  const Node& b = matching.model(1)[pair.b[0]];
  const bool is_same_op = matching.sides[0][pair.a[0]].op == matching.sides[1][pair.b[0]].op;
  if (!is_same_op)
    comparison.add(Kind::op, "operator", printable(qualified_op(a)), printable(qualified_op(b)));
  if (is_same_op || matching.model(0).info().format == matching.model(1).info().format) {
    comparison.compare_attributes(a, b);
    comparison.compare_operands(pair.a[0], pair.b[0]);
  }
  if (placement_text(a) != placement_text(b))
    comparison.add(Kind::placement, "placement", placement_text(a), placement_text(b));
  const bool has_own_changes = !comparison.differences.empty();
  comparison.compare_results(a, b);
  pair.differences = std::move(comparison.differences);
  pair.is_propagated =
      !has_own_changes && !pair.differences.empty() && comparison.has_retyped_operand;
  if (!pair.differences.empty()) pair.change = Pair::Change::changed;
  return pair;
}

std::vector<Difference> compare_ports(const Matching& matching, GraphId a, GraphId b,
                                      const DiffOptions& options) {
  Comparison comparison(matching, options);
  for (const bool inputs : {true, false}) {
    const std::array<std::vector<Port>, 2> ports{ports_of(matching.model(0), a, inputs),
                                                 ports_of(matching.model(1), b, inputs)};
    const auto name = [&](int side, std::size_t i) {
      return concat(inputs ? "input " : "output ", matching.model(side)[ports[side][i].value].name);
    };
    const auto type = [&](int side, std::size_t i) {
      return printable(to_string(ports[side][i].type));
    };
    std::vector<bool> is_paired(ports[1].size());
    const std::vector<std::uint32_t> places = pair_ports(matching, ports[0], ports[1]);
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i] == kUnmatched) {
        comparison.add(Kind::port, name(0, i), type(0, i), {});
        continue;
      }
      is_paired[places[i]] = true;
      const Port& x = ports[0][i];
      const Port& y = ports[1][places[i]];
      if (types_differ(x.type, y.type, true))
        comparison.add(inputs ? Kind::port : Kind::type, name(1, places[i]), type(0, i),
                       type(1, places[i]));
      if (!inputs) comparison.compare_values(name(1, places[i]), x.value, y.value);
      if (places[i] != i && ports[0].size() == ports[1].size())
        comparison.add(Kind::port, name(1, places[i]), concat("place ", i),
                       concat("place ", places[i]));
    }
    for (std::size_t i = 0; i < is_paired.size(); ++i) {
      if (!is_paired[i]) comparison.add(Kind::port, name(1, i), {}, type(1, i));
    }
  }
  return std::move(comparison.differences);
}

}  // namespace irlens::matching
