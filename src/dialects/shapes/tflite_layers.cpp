// Shape rules for TFLite's convolutions, pools, matrix products and reductions. Channels are last.
#include "base/strings.h"
#include "dialects/shapes/onnx_rules.h"
#include "dialects/shapes/tflite_rules.h"

namespace irlens::dialects::tflite_rules {
namespace {

// `axis` is the letter in the names of the options: d, h or w.
Size window_count(const ShapeCall& call, const Size& length, const Size& window, char axis) {
  const Size stride = call.size(concat("stride_", axis));
  if (!is_at_least(stride, 1)) return {};
  if (call.text("padding") == "SAME") return ceil_div(length, stride);
  const Size extent = (window - 1) * call.integer(concat("dilation_", axis, "_factor"), 1) + 1;
  if (is_at_least(extent, length + 1))
    ShapeCall::conflict(concat("its window of ", to_string(extent), " does not fit into ",
                               to_string(call.input().dims)));
  return floor_div(length - extent, stride) + 1;
}

void set_windows(ShapeCall& call, const Size& height, const Size& width, const Size& channels) {
  const Inferred& x = call.input();
  call.set_dims({x.dim(0), window_count(call, x.dim(1), height, 'h'),
                 window_count(call, x.dim(2), width, 'w'), channels});
}

// The filter may be for one group of the input's channels.
void require_whole_groups(const ShapeCall& call, const Size& channels, const Size& group) {
  if (floor_mod(channels, group).number().value_or(0) != 0)
    ShapeCall::conflict(concat("the filter ", to_string(call.input(1).dims),
                               " does not fit the channels of ", to_string(call.input().dims)));
}

void conv_2d(ShapeCall& call) {
  const Inferred& filter = call.input(1);
  require_whole_groups(call, call.input().dim(3), filter.dim(3));
  set_windows(call, filter.dim(1), filter.dim(2), filter.dim(0));
}

void depthwise_conv_2d(ShapeCall& call) {
  const Inferred& filter = call.input(1);
  require_whole_groups(call, filter.dim(3), call.input().dim(3));
  set_windows(call, filter.dim(1), filter.dim(2), filter.dim(3));
}

void conv_3d(ShapeCall& call) {
  const Inferred& x = call.input();
  const Inferred& filter = call.input(1);
  call.set_dims({x.dim(0), window_count(call, x.dim(1), filter.dim(0), 'd'),
                 window_count(call, x.dim(2), filter.dim(1), 'h'),
                 window_count(call, x.dim(3), filter.dim(2), 'w'), filter.dim(4)});
}

void transpose_conv(ShapeCall& call) {
  std::optional<Sizes> dims = call.sizes(0);
  if (!dims || dims->empty()) return;
  // Converters may store an output shape for a batch of 1, and runtimes treat that differently.
  if (const Size batch = call.input(2).dim(0); dims->front().number() && dims->front() != batch)
    dims->front() = {};
  call.set_dims(std::move(*dims));
}

void pool_2d(ShapeCall& call) {
  set_windows(call, call.size("filter_height"), call.size("filter_width"), call.input().dim(3));
}

void resize(ShapeCall& call) {
  Sizes size = call.sizes(1).value_or(Sizes());
  if (size.size() != 2) size = Sizes(2);
  call.set_dims({call.input().dim(0), size[0], size[1], call.input().dim(3)});
}

// The state is a variable of a fixed size, which fixes the batch size too.
template <std::size_t weights, std::size_t recurrent_weights, std::size_t state>
void sequence_layer(ShapeCall& call) {
  const Inferred& x = call.input();
  const Size units = call.input(recurrent_weights).dim(1);
  call.agree(x.dim(-1), call.input(weights).dim(1), "the sizes of the input and its weights");
  call.agree(x.dim(is_set(call, "time_major") ? 1 : 0), call.input(state).dim(0),
             "the batch sizes of the input and of the state");
  onnx_rules::set_last_dim(call, units);
}

void svdf(ShapeCall& call) {
  const Inferred& x = call.input();
  call.agree(x.dim(1), call.input(1).dim(1), "the sizes of the input and its weights");
  call.agree(x.dim(0), call.input(4).dim(0), "the batch sizes of the input and of the state");
  call.set_dims({x.dim(0), floor_div(call.input(1).dim(0), call.size("rank"))});
}

void fully_connected(ShapeCall& call) {
  const Inferred& x = call.input();
  const Size units = call.input(1).dim(0);
  const Size depth = call.input(1).dim(1);
  if (is_set(call, "keep_num_dims")) {
    call.agree(x.dim(-1), depth, "the inner sizes of the matrix product");
    return onnx_rules::set_last_dim(call, units);
  }
  if (floor_mod(x.element_count(), depth).number().value_or(0) != 0)
    ShapeCall::conflict(
        concat("cannot cut ", to_string(x.dims), " into rows of ", to_string(depth)));
  call.set_dims({floor_div(x.element_count(), depth), units});
}

void batch_matmul(ShapeCall& call) {
  const auto operand = [&](std::size_t i, std::string_view adjoint) {
    Inferred matrix = call.input(i).type();
    if (is_set(call, adjoint) && matrix.rank() >= 2)
      std::swap(matrix.dims.back(), matrix.dims[matrix.dims.size() - 2]);
    return matrix;
  };
  onnx_rules::set_matrix_product(call, operand(0, "adj_x"), operand(1, "adj_y"));
}

// ONNX's rule keeps the reduced axes, since the node has no attribute `keepdims`.
void reduce(ShapeCall& call, std::string_view op) {
  const Inferred& x = call.input();
  const std::optional<Integers> axes = call.integers("", 1);
  if (!axes || !x.is_ranked) return;
  if (axes->empty() || x.dims.empty()) return onnx_rules::same_shape(call);
  as_in_onnx(call, op);
  if (is_set(call, "keep_dims")) return;
  std::vector<bool> is_reduced(x.dims.size());
  for (const std::int64_t axis : *axes) is_reduced[call.axis(axis, x.rank())] = true;
  Sizes dims;
  for (std::size_t i = 0; i < x.dims.size(); ++i) {
    if (!is_reduced[i]) dims.push_back(x.dims[i]);
  }
  call.set_dims(std::move(dims));
}

void top_k(ShapeCall& call) {
  as_in_onnx(call, "TopK");
  call.output(1) = call.output();
}

constexpr ShapeRow kLayerRows[] = {
    {"CONV_2D", conv_2d},
    {"DEPTHWISE_CONV_2D", depthwise_conv_2d},
    {"CONV_3D", conv_3d},
    {"TRANSPOSE_CONV CONV_3D_TRANSPOSE", transpose_conv},
    {"AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D", pool_2d},
    {"RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", resize},
    {"FULLY_CONNECTED", fully_connected},
    {"BATCH_MATMUL", batch_matmul},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", sequence_layer<4, 8, 18>},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", sequence_layer<1, 2, 4>},
    {"SVDF", svdf},
    {"ARG_MAX ARG_MIN MEAN REDUCE_ALL REDUCE_ANY",
     [](ShapeCall& call) { reduce(call, "ReduceMean"); }},
    {"REDUCE_MAX", [](ShapeCall& call) { reduce(call, "ReduceMax"); }},
    {"REDUCE_MIN", [](ShapeCall& call) { reduce(call, "ReduceMin"); }},
    {"REDUCE_PROD", [](ShapeCall& call) { reduce(call, "ReduceProd"); }},
    {"SUM", [](ShapeCall& call) { reduce(call, "ReduceSum"); }},
    {"TOPK_V2", top_k},
};

}  // namespace

constinit const ShapeTable kLayers = kLayerRows;

}  // namespace irlens::dialects::tflite_rules
