// Shape rules for sequences and optionals.
#include <algorithm>
#include <utility>

#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {
namespace {

const Contents& contents_of(const ShapeCall& call) {
  static const Contents unknown;
  return call.input().contents ? *call.input().contents : unknown;
}

Inferred sequence_of(Inferred item, const Size& length) {
  return Inferred::container(Type::Kind::sequence, std::move(item), length);
}

// Missing unless the items and the position are known, and the position is below `limit`.
std::optional<std::ptrdiff_t> position_in(ShapeCall& call, std::size_t operand,
                                          std::int64_t if_absent, std::size_t limit) {
  const Contents& contents = contents_of(call);
  const Size given = call.has_input(operand) ? call.scalar(operand).integer() : if_absent;
  if (!given.number() || !contents.length.is(contents.items.size())) return std::nullopt;
  const std::int64_t position =
      given.constant() + (given.constant() < 0 ? std::ssize(contents.items) : 0);
  return position >= 0 && std::cmp_less(position, limit) ? std::optional(position) : std::nullopt;
}

// Sizes that differ between items are known only once a run picks an item.
Inferred any_item(ShapeCall& call) {
  const Contents& contents = contents_of(call);
  Inferred item = contents.item;
  if (!contents.items.empty() && std::ranges::all_of(contents.items, &Inferred::has_all_sizes)) {
    for (Size& size : item.dims) size = size.is_known() ? size : call.data_size();
  }
  return item;
}

void sequence_empty(ShapeCall& call) { call.output() = sequence_of(call.output(), 0); }

void sequence_construct(ShapeCall& call) {
  std::vector<Inferred> items;
  items.reserve(call.input_count());
  for (std::size_t i = 0; i < call.input_count(); ++i) items.push_back(call.input(i));
  call.output() = items.empty() ? Inferred() : Inferred::sequence(std::move(items));
}

void sequence_insert(ShapeCall& call) {
  const Contents& contents = contents_of(call);
  const std::size_t count = contents.items.size();
  if (const auto position = position_in(call, 2, static_cast<std::int64_t>(count), count + 1)) {
    std::vector<Inferred> items = contents.items;
    items.insert(items.begin() + *position, call.input(1));
    call.output() = Inferred::sequence(std::move(items));
    return;
  }
  call.output() = sequence_of(
      contents.length.is(0) ? call.input(1).type() : common_type(contents.item, call.input(1)),
      contents.length + 1);
}

void sequence_erase(ShapeCall& call) {
  const Contents& contents = contents_of(call);
  const auto position = position_in(call, 1, -1, contents.items.size());
  if (!position || contents.items.size() == 1) {
    call.output() = sequence_of(contents.item, contents.length - 1);
    return;
  }
  std::vector<Inferred> items = contents.items;
  items.erase(items.begin() + *position);
  call.output() = Inferred::sequence(std::move(items));
}

void sequence_at(ShapeCall& call) {
  const std::vector<Inferred>& items = contents_of(call).items;
  const auto position = position_in(call, 1, 0, items.size());
  call.output() = position ? items[static_cast<std::size_t>(*position)] : any_item(call);
}

void sequence_length(ShapeCall& call) {
  call.set_dims({});
  if (contents_of(call).length.is_known()) call.output().elements = {{contents_of(call).length}};
}

void split_to_sequence(ShapeCall& call) {
  const Inferred& x = call.input();
  call.output() = sequence_of(Inferred::tensor(x.element), {});
  if (!x.is_ranked) return;
  const std::size_t axis = call.axis(call.integer("axis", 0), x.rank());
  const auto item = [&](const Size& size) {
    Inferred part = x.type();
    part.dims[axis] = size;
    if (!call.has_input(1) && call.integer("keepdims", 1) == 0)
      part.dims.erase(part.dims.begin() + static_cast<std::ptrdiff_t>(axis));
    return part;
  };
  Sizes parts;
  if (call.has_input(1) && (!call.input(1).is_ranked || call.input(1).rank() > 0)) {
    if (call.input(1).is_ranked) parts = call.sizes(1).value_or(Sizes());
    call.output() = sequence_of(item({}), call.input(1).dim(0));
  } else {
    const Size each = call.has_input(1) ? call.scalar(1).integer() : 1;
    const Size count = ceil_div(x.dims[axis], each);
    const Size last = x.dims[axis] - each * (count - 1);
    call.output() = sequence_of(item(last == each ? each : Size()), count);
    if (const auto known = static_cast<std::size_t>(count.number().value_or(0));
        known > 0 && known <= kMaxFollowedIntegers) {
      parts.assign(known - 1, each);
      parts.push_back(last);
    }
  }
  std::vector<Inferred> items;
  items.reserve(parts.size());
  for (const Size& size : parts)
    items.push_back(item(size.has_element_symbol() ? call.data_size() : size));
  if (!items.empty()) call.output() = Inferred::sequence(std::move(items));
}

void concat_from_sequence(ShapeCall& call) {
  const Contents& contents = contents_of(call);
  const std::int64_t axis = call.integer("axis", 0);
  Inferred item = any_item(call);
  call.output() = Inferred::tensor(item.element);
  if (!item.is_ranked) return;
  if (call.integer("new_axis", 0) != 0) {
    item.dims.insert(
        item.dims.begin() + static_cast<std::ptrdiff_t>(call.axis(axis, item.rank() + 1)),
        contents.length);
    return call.set_dims(std::move(item.dims));
  }
  if (contents.items.empty()) {
    Size& size = item.dims[call.axis(axis, item.rank())];
    size = size * contents.length;
    return call.set_dims(std::move(item.dims));
  }
  std::vector<const Inferred*> parts;
  parts.reserve(contents.items.size());
  for (const Inferred& part : contents.items) parts.push_back(&part);
  set_concat(call, parts, axis);
}

void optional_value(ShapeCall& call) {
  // Without an operand, the type is an attribute, which the file's own declaration repeats.
  call.output() =
      Inferred::container(Type::Kind::optional, call.input(), call.has_input(0) ? 1 : 0);
}

// Since opset 18, these two also take a value that is not optional.
void optional_get_element(ShapeCall& call) {
  call.output() = call.input().kind == Type::Kind::optional ? contents_of(call).item : call.input();
}

void optional_has_element(ShapeCall& call) {
  call.set_dims({});
  const Type::Kind kind = call.input().kind;
  if (call.has_input(0) && kind == Type::Kind::unknown) return;
  call.output().elements = {
      {kind == Type::Kind::optional ? contents_of(call).length : Size(call.has_input(0))}};
}

constexpr ShapeRow kSequenceRows[] = {
    {"SequenceEmpty", sequence_empty, {"dtype", ElementRule::kNoOperand, ElementType::float32}},
    {"SequenceConstruct", sequence_construct},
    {"SequenceInsert", sequence_insert},
    {"SequenceErase", sequence_erase},
    {"SequenceAt", sequence_at},
    {"SequenceLength", sequence_length, always(ElementType::int64)},
    {"SplitToSequence", split_to_sequence},
    {"ConcatFromSequence", concat_from_sequence},
    {"Optional", optional_value},
    {"OptionalGetElement", optional_get_element},
    {"OptionalHasElement", optional_has_element, always(ElementType::boolean)},
};

}  // namespace

constinit const ShapeTable kSequences = kSequenceRows;

}  // namespace irlens::dialects::onnx_rules
