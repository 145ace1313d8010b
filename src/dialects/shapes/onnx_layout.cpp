// Shape rules for operators that rearrange a tensor's axes.
#include <algorithm>
#include <bit>
#include <numeric>

#include "base/strings.h"
#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {
namespace {

// Removes the sizes that both have, which keeps products small and quotients exact.
void cancel_common(Sizes& a, Sizes& b) {
  std::erase_if(a, [&](const Size& size) {
    const auto twin = std::ranges::find(b, size);
    if (twin == b.end() || !size.is_known() || size.is(0)) return false;
    b.erase(twin);
    return true;
  });
}

[[noreturn]] void fail_reshape(const ShapeCall& call, const Sizes& target) {
  ShapeCall::conflict(
      concat("cannot reshape ", to_string(call.input().dims), " to ", to_string(target)));
}

// An entry of 0 copies the operand's size. Returns the entry that the element count must give.
std::optional<std::size_t> resolve_entries(ShapeCall& call, Sizes& dims) {
  const bool allows_zero = call.integer("allowzero", 0) != 0;
  std::optional<std::size_t> free;
  std::vector<std::size_t> doubtful;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    Size& size = dims[i];
    if (size.is(0) && !allows_zero) size = call.input().dim(static_cast<std::int64_t>(i));
    if (size.number().value_or(0) < 0) {
      if (free || !size.is(-1)) fail_reshape(call, dims);
      free = i;
    } else if (!size.is_known() || size.has_element_symbol()) {
      doubtful.push_back(i);
    }
  }
  if (!free && doubtful.size() == 1) return doubtful[0];
  // An element of a tensor may be 0 or -1, and so differ from the size that it gives.
  for (const std::size_t i : doubtful) dims[i] = dims[i].is_known() ? call.data_size() : Size();
  return free;
}

void reshape(ShapeCall& call) {
  const std::optional<Sizes> target = call.sizes("shape", 1);
  if (!target) return;
  Sizes dims = *target;
  const std::optional<std::size_t> free = resolve_entries(call, dims);
  Sizes from = call.input().is_ranked ? call.input().dims : Sizes{Size()};
  Sizes to = dims;
  if (free) to[*free] = 1;
  cancel_common(from, to);
  const Size count = product(from);
  const Size given = product(to);
  if (free) {
    const bool is_number = count.number() && given.number();
    if (is_number && !given.is(0) && !floor_mod(count, given).is(0)) fail_reshape(call, *target);
    dims[*free] = floor_div(count, given);
  } else if (count != given) {
    // Data can make both empty.
    if (is_different(count, given) && call.input().element_count().is_known() &&
        is_at_least(call.input().element_count() + product(dims), 1))
      fail_reshape(call, *target);
    const Size common = std::gcd(content_of(count), content_of(given));
    call.require_equal(floor_div(count, common), floor_div(given, common));
  }
  call.reshape_to(std::move(dims));
}

void flatten(ShapeCall& call) {
  const Inferred& x = call.input();
  const std::int64_t given = call.integer("axis", 1);
  if (!x.is_ranked) return call.set_dims({given == 0 ? Size(1) : Size(), Size()});
  const std::size_t axis = given == x.rank() ? x.dims.size() : call.axis(given, x.rank());
  const auto middle = x.dims.begin() + static_cast<std::ptrdiff_t>(axis);
  call.reshape_to({product(Sizes(x.dims.begin(), middle)), product(Sizes(middle, x.dims.end()))});
}

void squeeze(ShapeCall& call) {
  const Inferred& x = call.input();
  const std::optional<Integers> axes = call.integers("axes", 1);
  if (!x.is_ranked) return;
  if (!axes) {
    const std::int64_t count = call.input(1).element_count().number().value_or(0);
    if (count > 0 && count <= x.rank())
      call.set_dims(Sizes(static_cast<std::size_t>(x.rank() - count)));
    return;
  }
  // The specification removes nothing for an empty list, and ONNX Runtime every axis of size 1.
  const bool is_ambiguous =
      axes->empty() && (call.has_input(1) || call.attribute("axes") != nullptr);
  std::vector<bool> is_removed(x.dims.size());
  for (const std::int64_t axis : *axes) is_removed[call.axis(axis, x.rank())] = true;
  Sizes dims;
  for (std::size_t i = 0; i < x.dims.size(); ++i) {
    if (is_removed[i]) {
      call.agree(x.dims[i], 1, "the size of a squeezed axis and 1");
    } else if (!axes->empty() || is_different(x.dims[i], 1)) {
      dims.push_back(x.dims[i]);
    } else if (!x.dims[i].is(1) || is_ambiguous) {
      return;  // The rank depends on whether this size is 1.
    }
  }
  call.reshape_to(std::move(dims));
}

void unsqueeze(ShapeCall& call) { set_unsqueezed(call, call.integers("axes", 1)); }

void transpose(ShapeCall& call) {
  const Inferred& x = call.input();
  Integers order = call.integers("perm");
  if (!x.is_ranked) {
    if (!order.empty()) call.set_dims(Sizes(order.size()));
    return;
  }
  if (order.empty()) {
    order.resize(x.dims.size());
    std::iota(order.rbegin(), order.rend(), 0);
  }
  call.agree(order.size(), x.rank(), "the length of perm and the rank");
  Sizes dims;
  dims.reserve(order.size());
  for (const std::int64_t axis : order) dims.push_back(x.dims[call.axis(axis, x.rank())]);
  call.set_dims(std::move(dims));
  const Elements* known = call.output().is_small() ? call.elements(0) : nullptr;
  if (known == nullptr) return;
  const Integers strides = row_major_strides(x.dims);
  for (std::int64_t& axis : order) axis = strides[call.axis(axis, x.rank())];
  copy_elements(call, *known, strided_indices(call.output().dims, order));
}

void expand(ShapeCall& call) {
  const Inferred& x = call.input();
  const std::optional<Sizes> target = call.sizes(1);
  if (!target || !x.is_ranked) return;
  call.set_dims(call.broadcast(x.dims, *target));
  Inferred& result = call.output();
  if (x.progression &&
      (x.progression->step.is(0) || x.element_count().is(result.element_count()))) {
    result.progression = x.progression;
  } else if (x.is_small() && x.element_count().is(1) && !is_floating(x.element)) {
    result.progression = {call.scalar(0).integer(), 0};
  } else if (const Elements* known = result.is_small() ? call.elements(0) : nullptr) {
    copy_elements(call, *known, broadcast_indices(x.dims, result.dims));
  }
}

void tile(ShapeCall& call) {
  const Inferred& x = call.input();
  std::optional<Sizes> repeats = call.sizes(1);
  if (!x.is_ranked) {
    if (repeats && call.opset >= 6) call.set_dims(Sizes(repeats->size()));
    return;
  }
  if (!repeats || call.opset < 6) repeats = Sizes(x.dims.size());
  call.agree(repeats->size(), x.rank(), "the number of repeats and the rank");
  Sizes dims;
  Sizes view;
  for (std::size_t i = 0; i < x.dims.size(); ++i) {
    dims.push_back(x.dims[i] * (*repeats)[i]);
    view.insert(view.end(), {(*repeats)[i], x.dims[i]});
  }
  call.set_dims(std::move(dims));
  const Elements* known = call.output().is_small() && numbers_of(view) ? call.elements(0) : nullptr;
  if (known == nullptr) return;
  Integers strides;
  for (const std::int64_t stride : row_major_strides(x.dims))
    strides.insert(strides.end(), {0, stride});
  copy_elements(call, *known, strided_indices(view, strides));
}

void depth_to_space(ShapeCall& call) {
  const Inferred& x = call.input();
  const Size block = call.size("blocksize");
  call.set_dims({x.dim(0), floor_div(x.dim(1), block * block), x.dim(2) * block, x.dim(3) * block});
}

void space_to_depth(ShapeCall& call) {
  const Inferred& x = call.input();
  const Size block = call.size("blocksize");
  for (const std::int64_t axis : {2, 3}) {
    if (floor_mod(x.dim(axis), block).number().value_or(0) != 0)
      ShapeCall::conflict(
          concat("cannot cut ", to_string(x.dims), " into blocks of ", to_string(block)));
  }
  call.set_dims(
      {x.dim(0), x.dim(1) * block * block, floor_div(x.dim(2), block), floor_div(x.dim(3), block)});
}

void col2im(ShapeCall& call) {
  std::optional<Sizes> dims = call.sizes(1);
  if (!dims) return;
  const Size block = product(call.sizes(2).value_or(Sizes(1)));
  dims->insert(dims->begin(), {call.input().dim(0), floor_div(call.input().dim(1), block)});
  call.set_dims(std::move(*dims));
}

void shape(ShapeCall& call) {
  const Inferred& x = call.input();
  if (!x.is_ranked) return call.set_dims({Size()});
  const auto position = [&](std::int64_t given) {
    return x.dims.begin() +
           std::clamp<std::int64_t>(given < 0 ? given + x.rank() : given, 0, x.rank());
  };
  const auto start = position(call.integer("start", 0));
  const auto end = std::max(start, position(call.integer("end", x.rank())));
  call.set_dims({end - start});
  call.output().elements.emplace(start, end);
}

void size(ShapeCall& call) {
  call.set_dims({});
  call.output().elements = {{call.input().element_count()}};
}

void set_axis(ShapeCall& call, const Size& size) {
  if (!call.input().is_ranked) return;
  Sizes dims = call.input().dims;
  dims[call.axis(call.integer("axis", -1), call.input().rank())] = size;
  call.set_dims(std::move(dims));
}

void pack(ShapeCall& call) {
  const Size group = call.integer("group_size", 1);
  Size group_bits = call.size("bits");
  if (const std::int64_t count = group.constant();
      !group_bits.is_known() && count > 0 && count <= 64) {
    const Size codes = product(Sizes(static_cast<std::size_t>(count), call.size("radix")));
    if (codes.is_known())
      group_bits = std::bit_width(static_cast<std::uint64_t>(codes.constant()) - 1);
  }
  const Size groups = ceil_div(call.input().dim(call.integer("axis", -1)), group);
  set_axis(call,
           ceil_div(groups * group_bits, call.output().element == ElementType::uint32 ? 32 : 8));
}

void unpack(ShapeCall& call) { set_axis(call, call.scalar(1).integer()); }

constexpr ShapeRow kLayoutRows[] = {
    {"Reshape", reshape},
    {"Flatten", flatten},
    {"Squeeze", squeeze},
    {"Unsqueeze", unsqueeze},
    {"Transpose", transpose},
    {"Expand", expand},
    {"Tile", tile},
    {"DepthToSpace", depth_to_space},
    {"SpaceToDepth", space_to_depth},
    {"Col2Im", col2im},
    {"Shape", shape, always(ElementType::int64)},
    {"Size", size, always(ElementType::int64)},
    {"Pack", pack, {"output_type", ElementRule::kNoOperand, ElementType::uint8}},
    {"Unpack", unpack, always(ElementType::uint8)},
};

}  // namespace

constinit const ShapeTable kLayout = kLayoutRows;

void set_unsqueezed(ShapeCall& call, const std::optional<Integers>& axes) {
  const Inferred& x = call.input();
  if (!x.is_ranked) return;
  if (!axes) {
    if (const std::optional<Sizes> given = call.sizes(1))
      call.set_dims(Sizes(x.dims.size() + given->size(), x.dims.empty() ? Size(1) : Size()));
    return;
  }
  const std::size_t rank = x.dims.size() + axes->size();
  Sizes dims(rank);
  for (const std::int64_t axis : *axes) {
    Size& added = dims[call.axis(axis, static_cast<std::int64_t>(rank))];
    if (added.is_known()) ShapeCall::conflict(concat("axis ", axis, " is given twice"));
    added = 1;
  }
  auto next = x.dims.begin();
  for (Size& dim : dims) {
    if (!dim.is_known()) dim = *next++;
  }
  call.reshape_to(std::move(dims));
}

}  // namespace irlens::dialects::onnx_rules
