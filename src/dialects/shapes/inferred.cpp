#include "dialects/shapes/inferred.h"

#include <algorithm>

#include "irlens/error.h"
#include "model/storage.h"
#include "model/tensor_values.h"

namespace irlens::dialects {
namespace {

Element element_of(const Scalar& scalar) {
  if (const auto* number = std::get_if<std::int64_t>(&scalar)) return Size(*number);
  if (const auto* number = std::get_if<double>(&scalar)) return Element::of_real(*number);
  if (const auto* flag = std::get_if<bool>(&scalar)) return Size(*flag);
  const auto* number = std::get_if<std::uint64_t>(&scalar);
  return number != nullptr && *number <= INT64_MAX ? Size(*number) : Size();
}

}  // namespace

std::optional<Elements> stored_elements(const Model& model, TensorId id) {
  if (!Storage::data(model, id).missing.empty()) return std::nullopt;
  try {
    TensorValues values(model, id);
    Elements elements;
    elements.reserve(values.size());
    for (std::uint64_t i = 0; i < values.size(); ++i) elements.push_back(element_of(values.at(i)));
    return elements;
  } catch (const Error&) {
    return std::nullopt;  // The reader reports damaged tensors.
  }
}

Inferred Inferred::of_tensor(const Model& model, TensorId id) {
  const Type& type = model[id].type;
  Inferred result{
      .kind = Type::Kind::tensor, .element = type.element, .is_ranked = type.ranked, .stored = id};
  result.dims.reserve(type.dims.size());
  for (const Dim& dim : type.dims) result.dims.push_back(dim.is_static() ? dim.size : Size());
  return result;
}

Inferred Inferred::sequence(std::vector<Inferred> items) {
  if (std::ranges::any_of(items, [](const Inferred& item) { return item.contents != nullptr; }))
    return container(Type::Kind::sequence, {}, items.size());
  Contents all{items[0].type(), items.size()};
  for (const Inferred& item : items) all.item = common_type(all.item, item);
  if (items.size() <= kMaxFollowedIntegers) all.items = std::move(items);
  return {.kind = Type::Kind::sequence, .contents = std::make_shared<Contents>(std::move(all))};
}

Inferred Inferred::container(Type::Kind kind, Inferred item, Size length) {
  // ONNX nests no deeper than an optional sequence of maps, and code recurses over the nesting.
  if (item.contents && item.contents->item.contents && item.contents->item.contents->item.contents)
    item = {};
  return {.kind = kind, .contents = std::make_shared<Contents>(Contents{std::move(item), length})};
}

Size Inferred::dim(std::int64_t axis) const {
  if (axis < 0) axis += rank();
  return axis >= 0 && axis < rank() ? dims[static_cast<std::size_t>(axis)] : Size();
}

bool Inferred::has_all_sizes() const {
  if (contents) return !contents->items.empty() || contents->item.has_all_sizes();
  return is_ranked && std::ranges::all_of(dims, &Size::is_known);
}

bool Inferred::is_small() const {
  if (!is_ranked || std::ranges::any_of(dims, &Size::is_symbolic)) return false;
  const auto count = static_cast<std::size_t>(element_count().number().value_or(-1));
  return count <= (is_floating(element) ? kMaxFollowedReals : kMaxFollowedIntegers);
}

Inferred Inferred::type() const {
  return {
      .kind = kind, .element = element, .is_ranked = is_ranked, .dims = dims, .contents = contents};
}

Inferred common_type(const Inferred& a, const Inferred& b) {
  if (a.kind != b.kind) return {};
  Inferred common{a.kind, a.element == b.element ? a.element : ElementType::unknown};
  if (a.contents && b.contents) {
    const Size length = a.contents->length == b.contents->length ? a.contents->length : Size();
    // An empty sequence says nothing about the sizes of items.
    const Inferred& first = (a.contents->length.is(0) ? b : a).contents->item;
    const Inferred& second = (b.contents->length.is(0) ? a : b).contents->item;
    common.contents = std::make_shared<Contents>(Contents{common_type(first, second), length});
  }
  common.is_ranked = a.is_ranked && b.is_ranked && a.rank() == b.rank();
  for (std::size_t i = 0; common.is_ranked && i < a.dims.size(); ++i)
    common.dims.push_back(a.dims[i] == b.dims[i] ? a.dims[i] : Size());
  return common;
}

}  // namespace irlens::dialects
