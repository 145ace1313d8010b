#include "formats/executorch/dataflow.h"

#include "base/strings.h"
#include "model/metadata_keys.h"

namespace irlens::executorch {

// A mutable buffer comes before the EValues that view it, and no other tensor ever gets its bytes.
Dataflow::Dataflow(Builder& builder, ProgramFile& file, const EValueTable& evalues,
                   GraphDraft& method)
    : builder_(builder), file_(file), evalues_(evalues), method_(method), plan_(builder, evalues) {
  for (EValueId evalue = 0; evalue < std::ssize(evalues); ++evalue) {
    if (const auto allocation = evalues_.allocation(evalue))
      last_writers_.try_emplace(*allocation, evalue);
  }
}

// Live tensors never overlap, so an EValue that reads bytes which another wrote last is a view of
// that other one.
std::optional<EValueId> Dataflow::owner_of_bytes(EValueId evalue) const {
  const auto allocation = evalues_.allocation(evalue);
  if (!allocation) return std::nullopt;
  const EValueId owner = last_writers_.at(*allocation);
  if (owner == evalue || evalues_.byte_size(owner) != evalues_.byte_size(evalue))
    return std::nullopt;
  return owner;
}

std::string Dataflow::next_name(EValueId evalue) {
  const fb::Tensor* tensor = evalues_.tensor(evalue);
  std::string name(tensor == nullptr || tensor->extra_tensor_info() == nullptr
                       ? ""
                       : bytes_of(tensor->extra_tensor_info()->fully_qualified_name()));
  if (name.empty()) name = concat('v', evalue);
  if (const unsigned version = versions_[evalue]++; version > 0) append(name, '_', version);
  return name;
}

void Dataflow::describe(ValueId value, EValueId evalue) {
  const fb::Tensor* tensor = evalues_.tensor(evalue);
  if (tensor == nullptr) return;
  std::vector<Attribute> metadata;
  if (const auto allocation = evalues_.allocation(evalue)) {
    metadata = {{"arena", std::int64_t{allocation->first}},
                {"offset", static_cast<std::int64_t>(allocation->second)}};
  }
  if (!is_row_major(tensor->dim_order())) {
    std::string order = "dim_order ";
    append_joined(order, items(tensor->dim_order()), ",", [&](int axis) { append(order, axis); });
    metadata.push_back({keys::kFormat, builder_.copy(order)});
  }
  if (const fb::ExtraTensorInfo* extras = tensor->extra_tensor_info();
      extras != nullptr && extras->device_type() != fb::DeviceType::CPU) {
    const std::string kind = extras->device_type() == fb::DeviceType::CUDA
                                 ? "cuda"
                                 : concat(static_cast<int>(extras->device_type()));
    metadata.push_back(
        {"device", Verbatim{builder_.copy(concat(kind, ':', int{extras->device_index()}))}});
  }
  builder_[value].metadata = builder_.copy(metadata);
}

ValueId Dataflow::new_value(EValueId evalue, GraphDraft& graph) {
  const ValueId value = graph.add_value(next_name(evalue), evalues_.type(evalue));
  describe(value, evalue);
  return value;
}

ValueId Dataflow::new_input(EValueId evalue, GraphDraft& graph) {
  const ValueId value = graph.add_input(next_name(evalue), evalues_.type(evalue));
  describe(value, evalue);
  return value;
}

void Dataflow::bind(EValueId evalue, const Binding& binding) {
  const auto [entry, is_new] = bindings_.try_emplace(evalue);
  undo_.emplace_back(evalue, is_new ? std::nullopt : std::optional(entry->second));
  entry->second = binding;
}

void Dataflow::write(EValueId evalue, ValueId value) {
  bind(evalue, {value});
  if (const auto allocation = evalues_.allocation(evalue)) last_writers_[*allocation] = evalue;
}

void Dataflow::write_in_place(EValueId evalue, ValueId value) {
  write(evalue, value);
  bindings_[evalue].base = value;
  plan_.change(evalue, value);
}

ValueId Dataflow::resolve(const Binding& binding) {
  if (!binding.phi) return binding.value;
  Phi& phi = phis_[*binding.phi];
  if (phi.value != ValueId::none) return phi.value;
  std::vector<ValueId> sides;
  for (std::size_t i = 0; i < phi.sides.size(); ++i) {
    GraphDraft& side = phi.control->sides[i];
    const ValueId value = sides.emplace_back(resolve(phi.sides[i]));
    side.add_output(value != ValueId::none
                        ? value
                        : side.add_value(next_name(phi.evalue), {}, Value::Kind::undefined));
  }
  phi.value = phi.control->results.emplace_back(new_value(phi.evalue, *phi.control->outer));
  for (const ValueId side : sides) plan_.share(side, phi.value);
  return phi.value;
}

ValueId Dataflow::weight(EValueId evalue) {
  const Type type = evalues_.type(evalue);
  const TensorId tensor = file_.tensor(*evalues_.tensor(evalue), type);
  const bool is_state = evalues_.allocation(evalue).has_value();
  if (!is_state && weights_.contains(tensor)) return weights_[tensor];
  const ValueId value = method_.add_weight(next_name(evalue), type, tensor);
  describe(value, evalue);
  if (is_state) {
    builder_.extend(builder_[value].metadata, keys::kRole, std::string_view("initial state"));
  } else {
    weights_[tensor] = value;
  }
  return value;
}

ValueId Dataflow::first_value(EValueId evalue) {
  if (const auto found = first_values_.find(evalue); found != first_values_.end())
    return found->second;
  const fb::Tensor& tensor = *evalues_.tensor(evalue);
  ValueId value = ValueId::none;
  if (ProgramFile::is_stored(tensor)) {
    value = weight(evalue);
  } else if (const Type type = evalues_.type(evalue); evalues_.allocation(evalue)) {
    value = method_.add_implied("state", {}, next_name(evalue), type);
    describe(value, evalue);
  } else if (type.element_count() != 0) {
    value = method_.add_value(next_name(evalue), type, Value::Kind::undefined);
  }
  plan_.keep(evalue, value);
  return first_values_[evalue] = value;
}

ValueId Dataflow::own_value(EValueId evalue) {
  const auto bound = bindings_.find(evalue);
  return bound != bindings_.end() ? resolve(bound->second) : first_value(evalue);
}

bool Dataflow::is_uninitialized(EValueId evalue) const {
  const fb::Tensor* tensor = evalues_.tensor(evalue);
  return tensor != nullptr && !ProgramFile::is_stored(*tensor) && !is_written(evalue) &&
         !first_values_.contains(evalue);
}

ValueId Dataflow::value_in_same_bytes(EValueId evalue) const {
  const auto owner = owner_of_bytes(evalue);
  const auto bound = owner ? bindings_.find(*owner) : bindings_.end();
  return bound == bindings_.end() ? ValueId::none : bound->second.value;
}

// A static view has no instruction. It is only an EValue with the bytes of another.
ValueId Dataflow::tensor_value(EValueId evalue, GraphDraft& graph) {
  const auto bound = bindings_.find(evalue);
  const auto owner = owner_of_bytes(evalue);
  if (!owner || (bound != bindings_.end() && bound->second.base == ValueId::none))
    return own_value(evalue);
  const ValueId base = own_value(*owner);
  if (bound != bindings_.end() && bound->second.base == base) return bound->second.value;
  read_values_.insert(base);
  const Type type = evalues_.type(evalue);
  ValueId view = base;
  if (!same_shape_and_element(type, builder_[base].type) ||
      bytes_of(evalues_.tensor(evalue)->dim_order()) !=
          bytes_of(evalues_.tensor(*owner)->dim_order())) {
    view = graph.add_implied_view(base, next_name(evalue), type);
    describe(view, evalue);
    plan_.share(base, view);
  }
  bind(evalue, {.value = view, .base = base});
  return view;
}

ValueId Dataflow::read(EValueId evalue, GraphDraft& graph) {
  ValueId value = ValueId::none;
  if (evalues_.tensor(evalue) != nullptr) {
    value = tensor_value(evalue, graph);
  } else if (is_written(evalue)) {
    value = own_value(evalue);
  }
  read_values_.insert(value);
  if (!plan_.is_overwritten(value)) return value;
  const Type type = builder_[value].type;
  return graph.add_implied("overwritten", {{value}}, next_name(evalue), type);
}

ValueId Dataflow::require(EValueId evalue, GraphDraft& graph) {
  const ValueId value = read(evalue, graph);
  if (value != ValueId::none) return value;
  if (evalues_.tensor(evalue) != nullptr)
    return graph.add_implied("constant", {}, next_name(evalue), evalues_.type(evalue));
  return graph.add_implied_literal(next_name(evalue), evalues_.literal(evalue));
}

Dataflow::ControlFlow& Dataflow::add_control_flow(NodeId node, GraphDraft& outer) {
  return control_flows_.emplace_back(ControlFlow{node, &outer});
}

Dataflow::Changes Dataflow::undo_to(std::size_t mark) {
  Changes changes;
  for (; undo_.size() > mark; undo_.pop_back()) {
    const auto& [evalue, before] = undo_.back();
    const Binding& last = bindings_.at(evalue);
    // A view that was only read is made again where it is next needed.
    const bool was_written =
        last.base == ValueId::none || !owner_of_bytes(evalue) || last.base == last.value;
    if (was_written) changes.try_emplace(evalue, last);
    if (before) {
      bindings_[evalue] = *before;
    } else {
      bindings_.erase(evalue);
    }
  }
  return changes;
}

void Dataflow::merge(ControlFlow& control, const std::vector<Changes>& sides) {
  std::set<EValueId> changed;
  for (const Changes& side : sides) {
    for (const auto& [evalue, binding] : side) changed.insert(evalue);
  }
  for (const EValueId evalue : changed) {
    std::vector<Binding> bindings;
    for (const Changes& side : sides) {
      const auto found = side.find(evalue);
      bindings.push_back(found != side.end()
                             ? found->second
                             : Binding{is_written(evalue) ? own_value(evalue) : ValueId::none});
    }
    phis_.push_back({&control, evalue, std::move(bindings)});
    bind(evalue, {.phi = phis_.size() - 1});
  }
}

void Dataflow::finish() {
  for (ControlFlow& control : control_flows_) {
    builder_[control.node].outputs = builder_.copy(control.results);
    for (GraphDraft& side : control.sides) side.finish();
  }
}

}  // namespace irlens::executorch
