// Shape rules for TFLite's operators that rearrange axes, or make a tensor from sizes.
#include <algorithm>

#include "base/strings.h"
#include "dialects/shapes/onnx_rules.h"
#include "dialects/shapes/tflite_rules.h"

namespace irlens::dialects::tflite_rules {
namespace {

// ONNX's rule cannot serve where the shape is an option, or has a 0, which here means "empty".
void reshape(ShapeCall& call) {
  if (call.has_input(1) && !call.input(1).is_ranked) return;
  const bool is_operand = call.input(1).rank() == 1;
  std::optional<Sizes> dims = call.sizes("new_shape", is_operand ? 1 : call.input_count());
  if (!dims) return;
  if (is_operand && std::ranges::count(*dims, 0) == 0) return as_in_onnx(call, "Reshape");
  // Early converters write a scalar's shape so.
  if (!is_operand && *dims == Sizes{0}) dims->clear();
  const Size count = call.input().element_count();
  if (const auto free = std::ranges::find(*dims, -1); free != dims->end())
    *free = floor_div(count, -product(*dims));
  call.agree(count, product(*dims), "the numbers of elements before and after");
  call.reshape_to(std::move(*dims));
}

void squeeze(ShapeCall& call) {
  const Inferred& x = call.input();
  const Integers axes = call.integers("squeeze_dims");
  if (axes.empty() || !x.is_ranked) return as_in_onnx(call, "Squeeze");
  std::vector<bool> is_removed(x.dims.size());
  for (const std::int64_t axis : axes) is_removed[call.axis(axis, x.rank())] = true;
  Sizes dims;
  for (std::size_t i = 0; i < x.dims.size(); ++i) {
    if (is_removed[i]) {
      call.agree(x.dims[i], 1, "the size of a squeezed axis and 1");
    } else {
      dims.push_back(x.dims[i]);
    }
  }
  call.reshape_to(std::move(dims));
}

void transpose(ShapeCall& call) {
  const Inferred& x = call.input();
  const std::optional<Integers> order = call.integers("", 1);
  if (!order || !x.is_ranked) return;
  call.agree(order->size(), x.rank(), "the length of perm and the rank");
  Sizes dims;
  dims.reserve(order->size());
  for (const std::int64_t axis : *order) dims.push_back(x.dims[call.axis(axis, x.rank())]);
  call.set_dims(std::move(dims));
}

void tile(ShapeCall& call) {
  const std::optional<Sizes> repeats = call.sizes(1);
  if (!repeats || !call.input().is_ranked) return;
  Sizes dims = call.input().dims;
  call.agree(repeats->size(), dims.size(), "the number of repeats and the rank");
  for (std::size_t i = 0; i < dims.size(); ++i) dims[i] = dims[i] * (*repeats)[i];
  call.set_dims(std::move(dims));
}

Size whole_blocks(const ShapeCall& call, const Size& length, const Size& block) {
  if (floor_mod(length, block).number().value_or(0) != 0)
    ShapeCall::conflict(
        concat("cannot cut ", to_string(call.input().dims), " into blocks of ", to_string(block)));
  return floor_div(length, block);
}

void depth_to_space(ShapeCall& call) {
  const Inferred& x = call.input();
  const Size block = call.size("block_size");
  call.set_dims(
      {x.dim(0), x.dim(1) * block, x.dim(2) * block, whole_blocks(call, x.dim(3), block * block)});
}

void space_to_depth(ShapeCall& call) {
  const Inferred& x = call.input();
  const Size block = call.size("block_size");
  call.set_dims({x.dim(0), whole_blocks(call, x.dim(1), block), whole_blocks(call, x.dim(2), block),
                 x.dim(3) * block * block});
}

// The operands are the block's sizes, and what is padded or cropped at both ends of each.
template <bool to_batch>
void move_blocks(ShapeCall& call) {
  Sizes dims = call.input().dims;
  const std::optional<Sizes> block = call.sizes(1);
  const std::optional<Sizes> ends = call.sizes(2);
  if (!block || !ends || block->size() >= dims.size() || ends->size() != 2 * block->size()) return;
  dims[0] = to_batch ? dims[0] * product(*block) : whole_blocks(call, dims[0], product(*block));
  for (std::size_t i = 0; i < block->size(); ++i) {
    const Size margin = (*ends)[2 * i] + (*ends)[(2 * i) + 1];
    Size& size = dims[i + 1];
    size = to_batch ? whole_blocks(call, size + margin, (*block)[i]) : size * (*block)[i] - margin;
  }
  call.set_dims(std::move(dims));
}

template <std::size_t operand>
void from_shape(ShapeCall& call) {
  if (std::optional<Sizes> dims = call.sizes(operand)) call.set_dims(std::move(*dims));
}

void fill(ShapeCall& call) {
  from_shape<0>(call);
  if (!is_floating(call.input(1).element))
    call.output().progression = {call.scalar(1).integer(), 0};
}

void rank(ShapeCall& call) {
  call.set_dims({});
  if (call.input().is_ranked) call.output().elements = {{Size(call.input().rank())}};
}

void broadcast_args(ShapeCall& call) {
  const std::optional<Sizes> a = call.sizes(0);
  const std::optional<Sizes> b = call.sizes(1);
  if (!a || !b) return;
  const Sizes dims = call.broadcast(*a, *b);
  call.set_dims({dims.size()});
  call.output().elements.emplace(dims.begin(), dims.end());
}

constexpr ShapeRow kLayoutRows[] = {
    {"RESHAPE", reshape},
    {"SQUEEZE", squeeze},
    {"EXPAND_DIMS", [](ShapeCall& call) { as_in_onnx(call, "Unsqueeze"); }},
    {"TRANSPOSE", transpose},
    {"TILE", tile},
    {"DEPTH_TO_SPACE", depth_to_space},
    {"SPACE_TO_DEPTH", space_to_depth},
    {"SPACE_TO_BATCH_ND", move_blocks<true>},
    {"BATCH_TO_SPACE_ND", move_blocks<false>},
    {"FILL", fill, like_operand(1)},
    {"RANDOM_STANDARD_NORMAL RANDOM_UNIFORM", from_shape<0>},
    {"SPARSE_TO_DENSE", from_shape<1>},
    {"SCATTER_ND", from_shape<2>},
    {"RANK", rank},
    {"BROADCAST_ARGS", broadcast_args},
};

}  // namespace

constinit const ShapeTable kLayout = kLayoutRows;

}  // namespace irlens::dialects::tflite_rules
