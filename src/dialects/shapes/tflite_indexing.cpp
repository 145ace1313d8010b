// Shape rules for TFLite's operators that cut, join, pad and gather.
#include <algorithm>
#include <numeric>

#include "dialects/shapes/onnx_rules.h"
#include "dialects/shapes/tflite_rules.h"

namespace irlens::dialects::tflite_rules {
namespace {

// An end that lies beyond every axis, in either direction.
constexpr std::int64_t kBeyond = INT32_MAX;

bool has_bit(const ShapeCall& call, std::string_view mask, std::size_t bit) {
  return bit < 32 && ((static_cast<std::uint64_t>(call.integer(mask, 0)) >> bit) & 1U) != 0;
}

// STRIDED_SLICE is a slice of ONNX, after which some axes are dropped and others added.
struct StridedSlice {
  void add(const ShapeCall& call, std::size_t entry, Size start, Size end, Size step) {
    const std::int64_t axis = std::ssize(starts);
    if (is_set(call, "offset")) end = start + end;
    const bool is_backward = is_at_least(-1, step);
    if (is_backward && !is_at_least(start + call.input().dim(axis), 0)) start = {};
    if (has_bit(call, "begin_mask", entry)) start = is_backward ? kBeyond : 0;
    if (has_bit(call, "end_mask", entry)) end = is_backward ? -kBeyond : kBeyond;
    if (has_bit(call, "shrink_axis_mask", entry)) {
      end = start.is(-1) ? kBeyond : start + 1;
      step = 1;
    } else {
      result_axes.emplace_back(axis);
    }
    push(start, end, step);
  }

  void keep_axes_until(std::int64_t count) {
    while (std::ssize(starts) < count) {
      result_axes.emplace_back(std::ssize(starts));
      push(0, kBeyond, 1);
    }
  }

  void push(const Size& start, const Size& end, const Size& step) {
    starts.push_back(start);
    ends.push_back(end);
    steps.push_back(step);
  }

  Sizes starts;
  Sizes ends;
  Sizes steps;
  std::vector<std::optional<std::int64_t>> result_axes;  // Missing for a new axis.
};

void strided_slice(ShapeCall& call) {
  const Inferred& x = call.input();
  const std::optional<Sizes> begin = call.sizes(1);
  const std::optional<Sizes> end = call.sizes(2);
  const std::optional<Sizes> strides = call.sizes(3);
  if (!x.is_ranked || !begin || !end || !strides) return;
  for (const std::size_t count : {end->size(), strides->size()})
    call.agree(begin->size(), count, "the lengths of begin, end and strides");
  StridedSlice slice;
  for (std::size_t i = 0; i < begin->size(); ++i) {
    if (has_bit(call, "ellipsis_mask", i)) {
      std::int64_t later = 0;
      for (std::size_t j = i + 1; j < begin->size(); ++j)
        later += has_bit(call, "new_axis_mask", j) ? 0 : 1;
      slice.keep_axes_until(x.rank() - later);
    } else if (has_bit(call, "new_axis_mask", i)) {
      slice.result_axes.emplace_back();
    } else {
      slice.add(call, i, (*begin)[i], (*end)[i], (*strides)[i]);
    }
  }
  slice.keep_axes_until(x.rank());
  onnx_rules::set_slice(call, slice.starts, slice.ends, Integers(), slice.steps);
  Sizes dims;
  dims.reserve(slice.result_axes.size());
  for (const auto& axis : slice.result_axes) dims.push_back(axis ? call.output().dim(*axis) : 1);
  call.set_dims(std::move(dims));
}

void slice(ShapeCall& call) {
  const Inferred& x = call.input();
  const std::optional<Sizes> begin = call.sizes(1);
  std::optional<Sizes> dims = call.sizes(2);
  if (!x.is_ranked || !begin || !dims) return;
  for (const std::size_t count : {begin->size(), dims->size()})
    call.agree(x.rank(), count, "the rank and the lengths of begin and size");
  Sizes ends = *begin;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    Size& size = (*dims)[i];
    if (size.is(-1)) size = x.dims[i] - (*begin)[i];
    ends[i] = ends[i] + size;
    if (is_at_least(ends[i], x.dims[i] + 1))
      ShapeCall::conflict("the slice ends outside of " + to_string(x.dims));
  }
  onnx_rules::set_slice(call, begin, ends, Integers(), Sizes());
  call.set_dims(std::move(*dims));
}

void set_parts(ShapeCall& call, const Inferred& x, std::size_t axis, const Sizes& parts) {
  call.agree(parts.size(), call.output_count(), "the numbers of parts and of results");
  call.agree(std::accumulate(parts.begin(), parts.end(), Size(0)), x.dims[axis],
             "the sum of the parts and the size of the axis");
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Sizes dims = x.dims;
    dims[axis] = parts[i];
    call.set(i, x.element, std::move(dims));
  }
}

void split(ShapeCall& call) {
  const Inferred& x = call.input(1);
  const std::size_t count = call.output_count();
  if (const auto axis = axis_in(call, 0, x))
    set_parts(call, x, *axis, Sizes(count, floor_div(x.dims[*axis], count)));
}

void split_v(ShapeCall& call) {
  const Inferred& x = call.input();
  const auto axis = axis_in(call, 2, x);
  std::optional<Sizes> parts = call.sizes(1);
  if (!axis || !parts) return;
  if (const auto rest = std::ranges::find(*parts, -1); rest != parts->end())
    *rest = x.dims[*axis] - std::accumulate(parts->begin(), parts->end(), Size(1));
  set_parts(call, x, *axis, *parts);
}

void concatenation(ShapeCall& call) {
  if (call.attribute("axis") != nullptr) as_in_onnx(call, "Concat");
}

void pack(ShapeCall& call) {
  if (!call.input().is_ranked) return;
  Sizes dims = call.input().dims;
  for (std::size_t i = 1; i < call.input_count(); ++i) {
    for (std::size_t axis = 0; axis < dims.size(); ++axis)
      dims[axis] = call.agree(dims[axis], call.input(i).dim(static_cast<std::int64_t>(axis)),
                              "the sizes of an axis");
  }
  const std::size_t axis = call.axis(call.integer("axis", 0), call.input().rank() + 1);
  dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis), call.input_count());
  call.set_dims(std::move(dims));
  if (axis != 0 || !call.output().is_small()) return;
  const auto width =
      static_cast<std::size_t>(call.output().element_count().constant()) / call.input_count();
  Elements& all = call.output().elements.emplace();
  for (std::size_t i = 0; i < call.input_count(); ++i) {
    if (const Elements* known = call.elements(i))
      all.insert(all.end(), known->begin(), known->end());
    all.resize((i + 1) * width);
  }
}

void unpack(ShapeCall& call) {
  const Inferred& x = call.input();
  if (!x.is_ranked) return;
  const std::size_t axis = call.axis(call.integer("axis", 0), x.rank());
  call.agree(x.dims[axis], call.output_count(), "the size of the axis and the number of results");
  Sizes dims = x.dims;
  dims.erase(dims.begin() + static_cast<std::ptrdiff_t>(axis));
  const Elements* known = dims.empty() ? call.elements(0) : nullptr;
  for (std::size_t i = 0; i < call.output_count(); ++i) {
    call.set(i, x.element, dims);
    if (known != nullptr && i < known->size()) call.output(i).elements = {{(*known)[i]}};
  }
}

void gather(ShapeCall& call) {
  const Inferred& indices = call.input(1);
  const std::int64_t batch_dims = call.integer("batch_dims", 0);
  if (batch_dims == 0) return as_in_onnx(call, "Gather");
  if (!call.input().is_ranked || !indices.is_ranked) return;
  const std::int64_t shared = batch_dims < 0 ? batch_dims + indices.rank() : batch_dims;
  if (shared < 0 || shared > indices.rank()) return;
  Sizes dims = call.input().dims;
  const std::size_t axis = call.axis(call.integer("axis", 0), call.input().rank());
  const auto at = dims.erase(dims.begin() + static_cast<std::ptrdiff_t>(axis));
  dims.insert(at, indices.dims.begin() + shared, indices.dims.end());
  call.set_dims(std::move(dims));
}

void embedding_lookup(ShapeCall& call) {
  Sizes dims = call.input(1).dims;
  if (dims.empty()) return;
  dims[0] = call.input().dim(0);
  call.set_dims(std::move(dims));
}

void pad(ShapeCall& call) {
  const std::optional<Sizes> pads = call.sizes(1);
  if (!pads || !call.input().is_ranked) return;
  Sizes dims = call.input().dims;
  call.agree(pads->size(), 2 * dims.size(), "the number of paddings and twice the rank");
  for (std::size_t i = 0; i < dims.size(); ++i)
    dims[i] = dims[i] + (*pads)[2 * i] + (*pads)[(2 * i) + 1];
  call.set_dims(std::move(dims));
}

void where(ShapeCall& call) {
  call.set_dims({call.data_size(), call.input().is_ranked ? Size(call.input().rank()) : Size()});
}

void unique(ShapeCall& call) {
  call.set_dims({call.data_size()});
  call.set(1, ElementType::unknown, {call.input().dim(0)});
}

constexpr ShapeRow kIndexingRows[] = {
    {"STRIDED_SLICE", strided_slice},
    {"SLICE", slice},
    {"SPLIT", split},
    {"SPLIT_V", split_v},
    {"CONCATENATION", concatenation},
    {"PACK", pack},
    {"UNPACK", unpack},
    {"GATHER", gather},
    {"EMBEDDING_LOOKUP", embedding_lookup},
    {"MIRROR_PAD PAD PADV2", pad},
    {"WHERE", where},
    {"UNIQUE", unique},
};

}  // namespace

constinit const ShapeTable kIndexing = kIndexingRows;

}  // namespace irlens::dialects::tflite_rules
