#include "formats/executorch/dataflow.h"

#include "base/strings.h"
#include "model/metadata_keys.h"

namespace irlens::executorch {

// Buffers come before the slots that view them, and no other tensor ever has their bytes.
Dataflow::Dataflow(Builder& builder, ProgramFile& file, const SlotTable& slots, GraphDraft& method)
    : builder_(builder), file_(file), slots_(slots), method_(method), plan_(builder, slots) {
  for (SlotId slot = 0; slot < std::ssize(slots); ++slot) {
    if (const auto place = slots_.place(slot)) last_writers_.try_emplace(*place, slot);
  }
}

// Live tensors never overlap, so what last wrote the bytes that a slot reads is what it views.
std::optional<SlotId> Dataflow::owner_of_bytes(SlotId slot) const {
  const auto place = slots_.place(slot);
  if (!place) return std::nullopt;
  const SlotId owner = last_writers_.at(*place);
  if (owner == slot || slots_.byte_size(owner) != slots_.byte_size(slot)) return std::nullopt;
  return owner;
}

std::string Dataflow::next_name(SlotId slot) {
  const stored::TensorSlot* tensor = slots_.tensor(slot);
  std::string name(
      tensor == nullptr || tensor->extras() == nullptr ? "" : bytes_of(tensor->extras()->name()));
  if (name.empty()) name = concat('v', slot);
  if (const unsigned version = versions_[slot]++; version > 0) append(name, '_', version);
  return name;
}

void Dataflow::describe(ValueId value, SlotId slot) {
  const stored::TensorSlot* tensor = slots_.tensor(slot);
  if (tensor == nullptr) return;
  std::vector<Attribute> metadata;
  if (const auto place = slots_.place(slot)) {
    metadata = {{"arena", std::int64_t{place->first}},
                {"offset", static_cast<std::int64_t>(place->second)}};
  }
  if (!is_row_major(tensor->dim_order())) {
    std::string order = "dim_order ";
    append_joined(order, items(tensor->dim_order()), ",", [&](int axis) { append(order, axis); });
    metadata.push_back({keys::kFormat, builder_.copy(order)});
  }
  if (const stored::TensorExtras* extras = tensor->extras();
      extras != nullptr && extras->device() != 0) {
    constexpr std::int8_t kCuda = 1;
    const std::string kind = extras->device() == kCuda ? "cuda" : concat(int{extras->device()});
    metadata.push_back(
        {"device", Verbatim{builder_.copy(concat(kind, ':', int{extras->device_index()}))}});
  }
  builder_[value].metadata = builder_.copy(metadata);
}

ValueId Dataflow::new_value(SlotId slot, GraphDraft& here) {
  const ValueId value = here.add_value(next_name(slot), slots_.type(slot));
  describe(value, slot);
  return value;
}

ValueId Dataflow::new_input(SlotId slot, GraphDraft& here) {
  const ValueId value = here.add_input(next_name(slot), slots_.type(slot));
  describe(value, slot);
  return value;
}

void Dataflow::bind(SlotId slot, const Binding& binding) {
  const auto [entry, is_new] = bindings_.try_emplace(slot);
  undo_.emplace_back(slot, is_new ? std::nullopt : std::optional(entry->second));
  entry->second = binding;
}

void Dataflow::write(SlotId slot, ValueId value) {
  bind(slot, {value});
  if (const auto place = slots_.place(slot)) last_writers_[*place] = slot;
}

void Dataflow::write_in_place(SlotId slot, ValueId value) {
  write(slot, value);
  bindings_[slot].base = value;
  plan_.change(slot, value);
}

ValueId Dataflow::resolve(const Binding& binding) {
  if (!binding.merge) return binding.value;
  Merge& merge = merges_[*binding.merge];
  if (merge.value != ValueId::none) return merge.value;
  std::vector<ValueId> sides;
  for (std::size_t i = 0; i < merge.sides.size(); ++i) {
    GraphDraft& side = merge.join->sides[i];
    const ValueId value = sides.emplace_back(resolve(merge.sides[i]));
    side.add_output(value != ValueId::none
                        ? value
                        : side.add_value(next_name(merge.slot), {}, Value::Kind::undefined));
  }
  merge.value = merge.join->results.emplace_back(new_value(merge.slot, *merge.join->outer));
  for (const ValueId side : sides) plan_.share(side, merge.value);
  return merge.value;
}

ValueId Dataflow::weight(SlotId slot) {
  const Type type = slots_.type(slot);
  const TensorId tensor = file_.tensor(*slots_.tensor(slot), type);
  const bool is_state = slots_.place(slot).has_value();
  if (!is_state && weights_.contains(tensor)) return weights_[tensor];
  const ValueId value = method_.add_weight(next_name(slot), type, tensor);
  describe(value, slot);
  if (is_state) {
    builder_.extend(builder_[value].metadata, keys::kRole, std::string_view("initial state"));
  } else {
    weights_[tensor] = value;
  }
  return value;
}

ValueId Dataflow::first_value(SlotId slot) {
  if (const auto found = first_values_.find(slot); found != first_values_.end())
    return found->second;
  const stored::TensorSlot& tensor = *slots_.tensor(slot);
  ValueId value = ValueId::none;
  if (ProgramFile::is_stored(tensor)) {
    value = weight(slot);
  } else if (const Type type = slots_.type(slot); slots_.place(slot)) {
    value = method_.add_implied("state", {}, next_name(slot), type);
    describe(value, slot);
  } else if (type.element_count() != 0) {
    value = method_.add_value(next_name(slot), type, Value::Kind::undefined);
  }
  plan_.keep(slot, value);
  return first_values_[slot] = value;
}

ValueId Dataflow::own_value(SlotId slot) {
  const auto bound = bindings_.find(slot);
  return bound != bindings_.end() ? resolve(bound->second) : first_value(slot);
}

bool Dataflow::is_blank(SlotId slot) const {
  const stored::TensorSlot* tensor = slots_.tensor(slot);
  return tensor != nullptr && !ProgramFile::is_stored(*tensor) && !is_written(slot) &&
         !first_values_.contains(slot);
}

ValueId Dataflow::value_behind(SlotId slot) const {
  const auto owner = owner_of_bytes(slot);
  const auto bound = owner ? bindings_.find(*owner) : bindings_.end();
  return bound == bindings_.end() ? ValueId::none : bound->second.value;
}

// A static view has no instruction. It is only a slot with the bytes of another.
ValueId Dataflow::tensor_value(SlotId slot, GraphDraft& here) {
  const auto bound = bindings_.find(slot);
  const auto owner = owner_of_bytes(slot);
  if (!owner || (bound != bindings_.end() && bound->second.base == ValueId::none))
    return own_value(slot);
  const ValueId base = own_value(*owner);
  if (bound != bindings_.end() && bound->second.base == base) return bound->second.value;
  read_values_.insert(base);
  const Type type = slots_.type(slot);
  ValueId view = base;
  if (!same_shape_and_element(type, builder_[base].type) ||
      bytes_of(slots_.tensor(slot)->dim_order()) != bytes_of(slots_.tensor(*owner)->dim_order())) {
    view = here.add_implied_view(base, next_name(slot), type);
    describe(view, slot);
    plan_.share(base, view);
  }
  bind(slot, {.value = view, .base = base});
  return view;
}

ValueId Dataflow::read(SlotId slot, GraphDraft& here) {
  ValueId value = ValueId::none;
  if (slots_.tensor(slot) != nullptr) {
    value = tensor_value(slot, here);
  } else if (is_written(slot)) {
    value = own_value(slot);
  }
  read_values_.insert(value);
  if (!plan_.is_overwritten(value)) return value;
  const Type type = builder_[value].type;
  return here.add_implied("overwritten", {{value}}, next_name(slot), type);
}

ValueId Dataflow::require(SlotId slot, GraphDraft& here) {
  const ValueId value = read(slot, here);
  if (value != ValueId::none) return value;
  if (slots_.tensor(slot) != nullptr)
    return here.add_implied("constant", {}, next_name(slot), slots_.type(slot));
  return here.add_implied_literal(next_name(slot), slots_.literal(slot));
}

Dataflow::Join& Dataflow::add_join(NodeId node, GraphDraft& outer) {
  return joins_.emplace_back(Join{node, &outer});
}

Dataflow::Changes Dataflow::undo_to(std::size_t mark) {
  Changes changes;
  for (; undo_.size() > mark; undo_.pop_back()) {
    const auto& [slot, before] = undo_.back();
    const Binding& last = bindings_.at(slot);
    // A view that was only read is made again where it is next needed.
    const bool was_written =
        last.base == ValueId::none || !owner_of_bytes(slot) || last.base == last.value;
    if (was_written) changes.try_emplace(slot, last);
    if (before) {
      bindings_[slot] = *before;
    } else {
      bindings_.erase(slot);
    }
  }
  return changes;
}

void Dataflow::merge(Join& join, const std::vector<Changes>& sides) {
  std::set<SlotId> changed;
  for (const Changes& side : sides) {
    for (const auto& [slot, binding] : side) changed.insert(slot);
  }
  for (const SlotId slot : changed) {
    std::vector<Binding> bindings;
    for (const Changes& side : sides) {
      const auto found = side.find(slot);
      bindings.push_back(found != side.end()
                             ? found->second
                             : Binding{is_written(slot) ? own_value(slot) : ValueId::none});
    }
    merges_.push_back({&join, slot, std::move(bindings)});
    bind(slot, {.merge = merges_.size() - 1});
  }
}

void Dataflow::finish() {
  for (Join& join : joins_) {
    builder_[join.node].outputs = builder_.copy(join.results);
    for (GraphDraft& side : join.sides) side.finish();
  }
}

}  // namespace irlens::executorch
