// Shape rules for operators that cut, join, gather and scatter.
#include <algorithm>
#include <numeric>
#include <utility>

#include "base/strings.h"
#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {
namespace {

// Exporters write a huge index for "to the end". A symbolic size is taken to be smaller than this.
constexpr std::int64_t kHugeIndex = 999'999'999;

Size from_start(const Size& index, const Size& length) {
  if (is_at_least(index, 0)) return index;
  return index + length * is_less(index, 0);
}

Size clamped_index(const Size& index, const Size& length, const Size& low, const Size& high) {
  if (const auto number = index.number(); number && !length.number()) {
    if (*number >= kHugeIndex) return high;
    if (*number <= -kHugeIndex) return low;
  }
  return min(max(from_start(index, length), low), high);
}

struct Run {
  Size start;
  Size count;
};

Run sliced(const Size& length, const Size& start, const Size& end, const Size& step) {
  if (step.is(0)) ShapeCall::conflict("a step is 0");
  if (length.is(0)) return {0, 0};
  if (is_at_least(step, 1)) {
    const Size first = clamped_index(start, length, 0, length);
    const Size span = max(clamped_index(end, length, 0, length) - first, 0);
    return {first, is_at_least(step, span) ? min(span, 1) : ceil_div(span, step)};
  }
  // ONNX Runtime takes the largest integer for "to the beginning", and the specification does not.
  if (!is_at_least(-1, step) || end.is(INT32_MAX) || end.is(INT64_MAX)) return {};
  const Size first = clamped_index(start, length, 0, length - 1);
  return {first, ceil_div(max(first - clamped_index(end, length, -1, length - 1), 0), -step)};
}

void follow_slice(ShapeCall& call, const Sizes& starts, const Sizes& steps) {
  const Inferred& x = call.input();
  if (x.progression && x.rank() == 1) {
    const auto [start, step] = *x.progression;
    call.output().progression = {start + step * starts[0], step * steps[0]};
    return;
  }
  const Elements* known = call.output().is_small() ? call.elements(0) : nullptr;
  if (known == nullptr || !numbers_of(starts) || !numbers_of(steps)) return;
  Integers strides = row_major_strides(x.dims);
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    offset += starts[axis].constant() * strides[axis];
    // A step that is never taken may be huge.
    strides[axis] *= call.output().dims[axis].constant() > 1 ? steps[axis].constant() : 0;
  }
  copy_elements(call, *known, strided_indices(call.output().dims, strides, offset));
}

void slice(ShapeCall& call) {
  if (!call.input().is_ranked) return;
  const std::optional<Sizes> starts = call.sizes("starts", 1);
  const std::optional<Sizes> ends = call.sizes("ends", 2);
  std::optional<Integers> axes = call.integers("axes", 3);
  set_slice(call, starts, ends, std::move(axes), call.sizes("steps", 4));
}

// Without given sizes the parts are equal, but since opset 18 the last may be smaller.
Sizes equal_parts(const ShapeCall& call, const Size& length) {
  const std::size_t count = call.output_count();
  const bool may_be_uneven = call.attribute("num_outputs") != nullptr;
  Sizes parts(count, may_be_uneven ? ceil_div(length, count) : floor_div(length, count));
  if (may_be_uneven) parts.back() = length - parts[0] * (count - 1);
  return parts;
}

void split(ShapeCall& call) {
  const Inferred& x = call.input();
  for (std::size_t i = 0; i < call.output_count(); ++i)
    call.output(i) = Inferred::tensor(x.element);
  if (!x.is_ranked || call.output_count() == 0) return;
  const std::size_t axis = call.axis(call.integer("axis", 0), x.rank());
  Sizes parts = call.sizes("split", 1).value_or(Sizes(call.output_count()));
  if (parts.empty()) parts = equal_parts(call, x.dims[axis]);
  call.agree(parts.size(), call.output_count(), "the numbers of parts and of results");
  call.agree(std::accumulate(parts.begin(), parts.end(), Size(0)), x.dims[axis],
             "the sum of the parts and the size of the axis");
  const Elements* known = numbers_of(parts) ? call.elements(0) : nullptr;
  const Integers strides = known != nullptr ? row_major_strides(x.dims) : Integers();
  std::int64_t offset = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].number().value_or(0) < 0) ShapeCall::conflict("the size of a part is negative");
    Sizes dims = x.dims;
    dims[axis] = parts[i];
    call.set(i, x.element, dims);
    if (known == nullptr || !call.output(i).is_small()) continue;
    Elements& part = call.output(i).elements.emplace();
    for (const std::size_t index : strided_indices(dims, strides, offset))
      part.push_back(index < known->size() ? (*known)[index] : Element());
    offset += parts[i].constant() * strides[axis];
  }
}

void concatenate(ShapeCall& call) {
  std::vector<const Inferred*> parts;
  parts.reserve(call.input_count());
  for (std::size_t i = 0; i < call.input_count(); ++i) parts.push_back(&call.input(i));
  const std::int64_t axis = call.integer("axis", 1);
  set_concat(call, parts, axis);
  const Inferred& result = call.output();
  if (!result.is_small() || !std::ranges::all_of(parts, &Inferred::is_small)) return;
  Elements all;
  if (result.element_count().is(0)) return;
  const auto split_at =
      result.dims.begin() + static_cast<std::ptrdiff_t>(call.axis(axis, result.rank()));
  const auto rows =
      static_cast<std::size_t>(product(Sizes(result.dims.begin(), split_at)).constant());
  for (std::size_t each_row = 0; each_row < rows; ++each_row) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Elements* known = call.elements(i);
      const std::size_t width =
          static_cast<std::size_t>(parts[i]->element_count().constant()) / rows;
      for (std::size_t at = each_row * width; at < (each_row + 1) * width; ++at)
        all.push_back(known != nullptr ? (*known)[at] : Element());
    }
  }
  call.output().elements = std::move(all);
}

// This is how a sequence that is longer than a table of positions shows.
void check_indices(ShapeCall& call, const Size& length) {
  const Inferred& indices = call.input(1);
  if (indices.depends_on_data || !length.number() || !is_at_least(indices.element_count(), 1))
    return;
  const auto& run = indices.progression;
  const Sizes known =
      run ? Sizes{run->start, run->start + run->step * (indices.element_count() - 1)}
          : call.sizes(1).value_or(Sizes());
  for (const Size& index : known) {
    if (index.number() && (is_at_least(index, length) || is_at_least(-length - 1, index)))
      ShapeCall::conflict(concat("index ", index.constant(), " is out of range for ",
                                 to_string(call.input().dims)));
  }
}

void gather(ShapeCall& call) {
  const Inferred& x = call.input();
  set_gather(call, call.integer("axis", 0));
  check_indices(call, x.dim(call.integer("axis", 0)));
  const std::optional<Sizes> indices = call.output().is_small() ? call.sizes(1) : std::nullopt;
  if (!indices) return;
  const std::size_t axis = call.axis(call.integer("axis", 0), x.rank());
  const Size& length = x.dims[axis];
  Elements all;
  if (x.progression && x.rank() == 1 && !is_floating(x.element)) {
    for (const Size& index : *indices)
      all.emplace_back(x.progression->start + x.progression->step * from_start(index, length));
    call.output().elements = std::move(all);
    return;
  }
  const Elements* known = call.elements(0);
  const std::optional<Integers> numbers = numbers_of(*indices);
  if (known == nullptr || known->empty() || !numbers) return;
  const auto width = static_cast<std::size_t>(row_major_strides(x.dims)[axis]);
  for (std::size_t block = 0; block < known->size();
       block += width * static_cast<std::size_t>(length.constant())) {
    for (const std::int64_t index : *numbers) {
      if (index < -length.constant() || index >= length.constant())
        ShapeCall::conflict(concat("index ", index, " is out of range for ", to_string(x.dims)));
      const auto position = static_cast<std::size_t>(from_start(index, length).constant());
      for (std::size_t i = 0; i < width; ++i) all.push_back((*known)[block + position * width + i]);
    }
  }
  call.output().elements = std::move(all);
}

void gather_elements(ShapeCall& call) {
  if (call.input().rank() == 1 && call.input(1).rank() == 1) return gather(call);
  call.set_dims_like(call.input(1));
}

// Exporters change one entry of a shape with ScatterND or ScatterElements.
void scatter(ShapeCall& call) {
  same_shape(call);
  if (call.node.op == "ScatterND" && call.input(1).rank() > 1)
    call.agree(call.input(1).dim(0), call.input(2).dim(0), "the numbers of indices and updates");
  const std::string_view reduction = call.text("reduction");
  if (call.input().rank() != 1 || !call.output().is_small() ||
      (!reduction.empty() && reduction != "none"))
    return;
  const Elements* known = call.elements(0);
  const Elements* updates = call.elements(2);
  const std::optional<Integers> indices = call.integers("", 1);
  if (known == nullptr || updates == nullptr || !indices || indices->size() != updates->size())
    return;
  Elements all = *known;
  for (std::size_t i = 0; i < updates->size(); ++i) {
    const auto position =
        static_cast<std::size_t>(from_start((*indices)[i], all.size()).constant());
    if (position >= all.size()) return;
    all[position] = (*updates)[i];
  }
  call.output().elements = std::move(all);
}

// How many of an operand's elements are not 0.
Size count_nonzero(ShapeCall& call, std::size_t operand) {
  const Inferred& x = call.input(operand);
  if (x.progression && x.progression->step.is(0) && x.progression->start.number())
    return x.progression->start.is(0) ? 0 : x.element_count();
  const Elements* known = call.elements(operand);
  Size count = known != nullptr ? Size(0) : Size();
  for (const Element& element : known != nullptr ? *known : Elements())
    count = count + convert(element, x.element, ElementType::boolean).integer();
  return count.is_known() && !count.has_element_symbol() ? count : call.data_size();
}

void nonzero(ShapeCall& call) {
  const Inferred& x = call.input();
  // For a scalar, the specification and ONNX Runtime disagree.
  const Size count = count_nonzero(call, 0);
  call.set_dims({x.rank() > 0 ? Size(x.rank()) : Size(), count});
  if (x.rank() != 1) return;
  // Before opset 11, this is how PyTorch exports `arange`.
  if (count.is(x.dims[0])) call.output().progression = {0, 1};
}

void compress(ShapeCall& call) {
  const Inferred& x = call.input();
  if (call.attribute("axis") == nullptr) return call.set_dims({count_nonzero(call, 1)});
  if (!x.is_ranked) return;
  Sizes dims = x.dims;
  dims[call.axis(call.integer("axis", 0), x.rank())] = count_nonzero(call, 1);
  call.set_dims(std::move(dims));
}

void unique(ShapeCall& call) {
  const Inferred& x = call.input();
  const Size count = call.data_size();
  Size length = x.element_count();
  if (call.attribute("axis") == nullptr) {
    call.set_dims({count});
  } else if (x.is_ranked) {
    Sizes dims = x.dims;
    length = std::exchange(dims[call.axis(call.integer("axis", 0), x.rank())], count);
    call.set_dims(std::move(dims));
  }
  call.set(1, ElementType::int64, {count});
  call.set(2, ElementType::int64, {length});
  call.set(3, ElementType::int64, {count});
}

void one_hot(ShapeCall& call) {
  const Inferred& indices = call.input();
  if (!indices.is_ranked) return;
  Sizes dims = indices.dims;
  const auto axis =
      static_cast<std::ptrdiff_t>(call.axis(call.integer("axis", -1), indices.rank() + 1));
  dims.insert(dims.begin() + axis,
              convert(call.scalar(1), call.input(1).element, ElementType::int64).integer());
  call.set_dims(std::move(dims));
}

void center_crop_pad(ShapeCall& call) {
  const Inferred& x = call.input();
  const std::optional<Sizes> target = call.sizes(1);
  const Integers axes = call.integers("axes");
  if (axes.empty() && target) return call.set_dims(*target);
  if (!x.is_ranked) return;
  Sizes dims = axes.empty() ? Sizes(x.dims.size()) : x.dims;
  for (std::size_t i = 0; i < axes.size(); ++i)
    dims[call.axis(axes[i], x.rank())] = target && i < target->size() ? (*target)[i] : Size();
  call.set_dims(std::move(dims));
}

constexpr ShapeRow kIndexingRows[] = {
    {"Slice DynamicSlice", slice},
    {"Split", split},
    {"Concat", concatenate},
    {"Gather", gather},
    {"GatherElements", gather_elements},
    {"GatherND", gather_nd},
    {"Scatter ScatterElements ScatterND", scatter},
    {"Pad", pad},
    {"CenterCropPad", center_crop_pad},
    {"NonZero", nonzero, always(ElementType::int64)},
    {"Compress", compress},
    {"Unique", unique},
    {"OneHot", one_hot, like_operand(2)},
};

}  // namespace

constinit const ShapeTable kIndexing = kIndexingRows;

void set_concat(ShapeCall& call, const std::vector<const Inferred*>& parts, std::int64_t axis) {
  // ONNX Runtime does not look at the shape of an empty part.
  const auto is_empty = [](const Inferred* part) { return std::ranges::count(part->dims, 0) > 0; };
  const bool are_all_empty = std::ranges::all_of(parts, is_empty);
  const auto counts = [&](const Inferred* part) {
    return part->is_ranked && (are_all_empty || !is_empty(part));
  };
  const auto first = std::ranges::find_if(parts, counts);
  if (first == parts.end()) return;
  Sizes dims = (*first)->dims;
  const std::size_t joined = call.axis(axis, std::ssize(dims));
  dims[joined] = 0;
  for (const Inferred* part : parts) {
    if (!part->is_ranked) dims[joined] = {};
    if (!counts(part)) continue;
    call.agree(dims.size(), part->rank(), "the ranks");
    for (std::size_t i = 0; i < dims.size(); ++i) {
      if (i != joined) call.require_equal(dims[i], part->dims[i]);
      dims[i] = i == joined
                    ? dims[i] + part->dims[i]
                    : call.agree(dims[i], part->dims[i], "the sizes of an axis that is not joined");
    }
  }
  call.set_dims(std::move(dims));
}

void set_slice(ShapeCall& call, const std::optional<Sizes>& starts,
               const std::optional<Sizes>& ends, std::optional<Integers> axes,
               std::optional<Sizes> steps) {
  const Inferred& x = call.input();
  if (!starts || !ends || !axes || !steps) return call.set_dims(Sizes(x.dims.size()));
  if (axes->empty()) {
    axes->resize(starts->size());
    std::iota(axes->begin(), axes->end(), 0);
  }
  if (steps->empty()) steps->assign(starts->size(), 1);
  for (const std::size_t count : {ends->size(), axes->size(), steps->size()})
    call.agree(starts->size(), count, "the lengths of starts, ends, axes and steps");

  Sizes dims = x.dims;
  Sizes first(dims.size(), 0);
  Sizes stride(dims.size(), 1);
  for (std::size_t i = 0; i < axes->size(); ++i) {
    const std::size_t axis = call.axis((*axes)[i], x.rank());
    const Run run = sliced(x.dims[axis], (*starts)[i], (*ends)[i], (*steps)[i]);
    dims[axis] = run.count;
    first[axis] = run.start;
    stride[axis] = (*steps)[i];
  }
  call.set_dims(std::move(dims));
  follow_slice(call, first, stride);
}

void set_gather(ShapeCall& call, std::int64_t axis) {
  const Inferred& x = call.input();
  const Inferred& indices = call.input(1);
  if (!x.is_ranked || !indices.is_ranked) return;
  Sizes dims = x.dims;
  const auto at = dims.erase(dims.begin() + static_cast<std::ptrdiff_t>(call.axis(axis, x.rank())));
  dims.insert(at, indices.dims.begin(), indices.dims.end());
  call.set_dims(std::move(dims));
}

void gather_nd(ShapeCall& call) {
  const Inferred& x = call.input();
  const Inferred& indices = call.input(1);
  const std::optional<std::int64_t> indexed =
      (indices.dim(-1) + call.integer("batch_dims", 0)).number();
  if (!x.is_ranked || !indexed) return;
  if (*indexed < 0 || *indexed > x.rank())
    ShapeCall::conflict(concat("it indexes ", *indexed, " axes of ", to_string(x.dims)));
  Sizes dims(indices.dims.begin(), indices.dims.end() - 1);
  dims.insert(dims.end(), x.dims.begin() + *indexed, x.dims.end());
  call.set_dims(std::move(dims));
}

void pad(ShapeCall& call) {
  const Inferred& x = call.input();
  if (!x.is_ranked) return;
  std::optional<Sizes> pads =
      call.sizes(call.attribute("paddings") != nullptr ? "paddings" : "pads", 1);
  std::optional<Integers> axes = call.integers("axes", 3);
  if (!axes) return call.set_dims(Sizes(x.dims.size()));
  if (!call.has_input(3)) {
    axes->resize(x.dims.size());
    std::iota(axes->begin(), axes->end(), 0);
  }
  if (!pads) pads = Sizes(2 * axes->size());
  call.agree(pads->size(), 2 * axes->size(), "the number of pads and twice that of axes");
  Sizes dims = x.dims;
  for (std::size_t i = 0; i < axes->size(); ++i) {
    Size& size = dims[call.axis((*axes)[i], x.rank())];
    size = size + (*pads)[i] + (*pads)[i + axes->size()];
  }
  call.set_dims(std::move(dims));
}

}  // namespace irlens::dialects::onnx_rules
