// Shape rules for operators that reduce, accumulate or sort along axes.
#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {
namespace {

using Reducer = Element (*)(const Element&, const Element&, ElementType);

void reduce(ShapeCall& call) { set_reduced(call, call.integers("axes", 1)); }

Size reduced_progression(const Inferred& x, const Progression& run, Reducer reducer) {
  const auto [start, step] = run;
  const Size count = x.element_count();
  const Size last = start + step * (count - 1);
  if (reducer == add) return floor_div((start + last) * count, 2);
  return reducer != multiply && is_at_least(count, 1) ? reducer(start, last, x.element).integer()
                                                      : Size();
}

// Only a reduction to one element is followed by value.
template <Reducer reducer>
void reduce_by_value(ShapeCall& call) {
  reduce(call);
  const Inferred& x = call.input();
  if (!call.output().is_small() || !call.output().element_count().is(1)) return;
  Element total;
  if (x.progression && !is_floating(x.element)) {
    total = reduced_progression(x, *x.progression, reducer);
  } else if (const Elements* known = call.elements(0); known != nullptr && !known->empty()) {
    total = known->front();
    for (std::size_t i = 1; i < known->size(); ++i) total = reducer(total, (*known)[i], x.element);
  }
  if (total != Element()) call.output().elements = {{total}};
}

void arg_extreme(ShapeCall& call) { set_reduced(call, Integers{call.integer("axis", 0)}); }

void cumulative_sum(ShapeCall& call) {
  same_shape(call);
  const Inferred& x = call.input();
  const bool is_plain = call.integer("exclusive", 0) == 0 && call.integer("reverse", 0) == 0;
  const Elements* known = x.rank() == 1 && is_plain ? call.elements(0) : nullptr;
  if (known == nullptr) return;
  Elements& sums = call.output().elements.emplace(*known);
  for (std::size_t i = 1; i < sums.size(); ++i) sums[i] = add(sums[i - 1], sums[i], x.element);
}

void top_k(ShapeCall& call) {
  const Inferred& x = call.input();
  call.output(1) = Inferred::tensor(ElementType::int64);
  if (!x.is_ranked) return;
  Sizes dims = x.dims;
  Size& size = dims[call.axis(call.integer("axis", -1), x.rank())];
  const Size k = call.has_input(1) ? call.scalar(1).integer() : call.size("k");
  if (is_at_least(k, size + 1))
    ShapeCall::conflict("k is " + to_string(k) + ", more than the axis has in " +
                        to_string(x.dims));
  size = k;
  call.set(1, ElementType::int64, dims);
  call.set_dims(std::move(dims));
}

void non_max_suppression(ShapeCall& call) { call.set_dims({call.data_size(), 3}); }

constexpr ShapeRow kReductionRows[] = {
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMean ReduceSumSquare", reduce},
    {"ReduceMax", reduce_by_value<maximum>},
    {"ReduceMin", reduce_by_value<minimum>},
    {"ReduceProd", reduce_by_value<multiply>},
    {"ReduceSum", reduce_by_value<add>},
    {"ArgMax ArgMin", arg_extreme, always(ElementType::int64)},
    {"CumSum", cumulative_sum},
    {"TopK", top_k},
    {"NonMaxSuppression", non_max_suppression, always(ElementType::int64)},
};

}  // namespace

constinit const ShapeTable kReductions = kReductionRows;

void set_reduced(ShapeCall& call, const std::optional<Integers>& axes) {
  const Inferred& x = call.input();
  const bool keeps_dims = call.integer("keepdims", 1) != 0;
  if (!axes) {
    const std::int64_t count = keeps_dims ? 0 : call.input(1).element_count().number().value_or(-1);
    if (x.is_ranked && count >= 0 && count <= x.rank())
      call.set_dims(Sizes(static_cast<std::size_t>(x.rank() - count)));
    return;
  }
  if (axes->empty() && call.integer("noop_with_empty_axes", 0) != 0) return same_shape(call);
  if (axes->empty() && !keeps_dims) return call.set_dims({});
  if (!x.is_ranked) return;
  std::vector<bool> is_reduced(x.dims.size(), axes->empty());
  // PyTorch reduces a scalar over axis 0 or -1, and ONNX Runtime lets it.
  for (const std::int64_t axis : x.dims.empty() ? Integers() : *axes)
    is_reduced[call.axis(axis, x.rank())] = true;
  Sizes dims;
  for (std::size_t i = 0; i < x.dims.size(); ++i) {
    if (!is_reduced[i] || keeps_dims) dims.push_back(is_reduced[i] ? 1 : x.dims[i]);
  }
  call.set_dims(std::move(dims));
}

}  // namespace irlens::dialects::onnx_rules
