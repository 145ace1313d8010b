#include <algorithm>
#include <numeric>

#include "base/strings.h"
#include "dialects/dialects.h"
#include "dialects/formulas.h"
#include "model/attribute_lookup.h"

namespace irlens::dialects {
namespace hlo_table {
namespace {

using enum OperatorKind;
using Integers = std::vector<std::int64_t>;

// One spatial axis of a convolution.
struct Window {
  std::int64_t stride = 1;
  std::int64_t low_padding = 0;
  std::int64_t image_dilation = 1;
  std::int64_t kernel_dilation = 1;
};

// The pairs of an output and a kernel position that meet the image, and not its padding or the gaps
// of its dilation. XLA counts these, and it writes matrix products as heavily padded convolutions.
Count taps(const Window& window, Count image, Count kernel, Count output) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 30U;
  constexpr std::int64_t kMostSteps = std::int64_t{1} << 20U;
  const auto bounded = [&](Count count) {
    return static_cast<std::int64_t>(
        std::min<std::uint64_t>(count.value.value_or(kLargest), kLargest));
  };
  const auto [stride, low, gaps, dilation] = window;
  if (std::min({stride, gaps, dilation}) < 1 || low < -kLargest ||
      std::max({bounded(image), bounded(kernel), bounded(output), stride, low, gaps, dilation}) >=
          kLargest)
    return {};
  const std::int64_t period = gaps / std::gcd(stride, gaps);
  if (bounded(kernel) * period > kMostSteps) return {};
  std::uint64_t count = 0;
  for (std::int64_t k = 0; k < bounded(kernel); ++k) {
    const std::int64_t offset = k * dilation - low;
    const std::int64_t room = (bounded(image) - 1) * gaps - offset;
    if (room < 0) break;
    const std::int64_t last = std::min(bounded(output) - 1, room / stride);
    std::int64_t first = offset >= 0 ? 0 : (stride - 1 - offset) / stride;
    const std::int64_t end = std::min(last + 1, first + period);
    while (first < end && (first * stride + offset) % gaps != 0) ++first;
    if (first < end) count += static_cast<std::uint64_t>((last - first) / period + 1);
  }
  return count;
}

// From `{size=3x3 stride=2x2 pad=1_1x1_1}`.
std::int64_t window_field(std::string_view window, std::string_view name, std::size_t axis,
                          std::int64_t if_absent) {
  if (window.starts_with('{')) window = window.substr(1, window.size() - 2);
  while (!window.empty()) {
    std::string_view field = take_until(window, " ");
    if (take_until(field, "=") != name) continue;
    for (; axis > 0; --axis) take_until(field, "x");
    std::string_view item = take_until(field, "x");
    return parse_number<std::int64_t>(take_until(item, "_")).value_or(INT64_MAX);
  }
  return if_absent;
}

// A call to a library returns a tuple of its result and its workspace.
const Type& first_result(const Call& call) {
  return call.output().children.empty() ? call.output() : call.output().children[0];
}

// The axes have names: `b01f_01io->b01f`.
Work labelled_convolution(const Call& call) {
  const Type& result = first_result(call);
  std::string_view result_labels = call.text("dim_labels");
  const std::string_view image_labels = take_until(result_labels, "_");
  const std::string_view kernel_labels = take_until(result_labels, "->");
  const auto size = [](const Type& type, std::string_view labels, char label) {
    const std::size_t axis = labels.find(label);
    return axis == std::string_view::npos ? Count() : extent(type, static_cast<std::int64_t>(axis));
  };
  Count count = size(result, result_labels, 'b') * size(result, result_labels, 'f') *
                size(call.input(1), kernel_labels, 'i');
  const std::string_view window = call.text("window");
  for (char label = '0'; label <= '9' && kernel_labels.find(label) != std::string_view::npos;
       ++label) {
    const auto axis = static_cast<std::size_t>(label - '0');
    count =
        count * taps({window_field(window, "stride", axis, 1), window_field(window, "pad", axis, 0),
                      window_field(window, "lhs_dilate", axis, 1),
                      window_field(window, "rhs_dilate", axis, 1)},
                     size(call.input(0), image_labels, label),
                     size(call.input(1), kernel_labels, label), size(result, result_labels, label));
  }
  return count;
}

std::optional<Integers> axes(const Call& call, std::string_view name) {
  const AttributeValue* value = call.attribute(name);
  return value == nullptr ? Integers() : integers_of(*value);
}

Work dot(const Call& call) {
  return contraction(call.output(), call.input(0), axes(call, "lhs_contracting_dims"));
}

// Whichever axis is ragged, each element on the left meets one row of one group on the right.
Work ragged_dot(const Call& call) {
  Count count = elements(call.input(0)) * elements(call.input(1));
  for (const std::string_view name : {"rhs_contracting_dims", "rhs_batch_dims", "rhs_group_dims"}) {
    const auto listed = axes(call, name);
    if (!listed) return no_formula(call);
    for (const std::int64_t axis : *listed) count = count / extent(call.input(1), axis);
  }
  return count;
}

constexpr std::string_view kTargetsWithoutProducts =
    "AllocateBuffer ApproxTopK AssumeGatherIndicesInBound AwsNeuronGelu "
    "AwsNeuronTransferWithStaticRing ConcatBitcast LayoutConstraint MoveToDevice MoveToHost "
    "PadToStatic "
    "SPMDFullToShardShape SPMDShardToFullShape Sharding SliceToDynamic TopK X64Combine "
    "X64SplitHigh "
    "X64SplitLow __cub$DeviceRadixSort annotate_device_placement cu_threefry2x32 "
    "cu_threefry2x32_ffi mhlo.erf mhlo.tan mhlo.topk xla.sdy.FuncResultSharding "
    "xla.sdy.GlobalToLocalShape xla.sdy.LocalToGlobalShape";

// cuBLAS has the axes in the JSON of its settings: `"lhs_contracting_dimensions":["1"]`.
Work cublas_product(const Call& call) {
  std::string_view settings = text_of(entry_named(call.node.metadata, "backend_config"));
  take_until(settings, "lhs_contracting_dimensions");
  take_until(settings, "[");
  std::string listed(take_until(settings, "]"));
  std::erase_if(listed, [](char c) { return c == '"' || c == '\\'; });
  if (listed.empty()) return hidden_work(call);
  return contraction(first_result(call), call.input(0), integers_of(Verbatim{listed}));
}

Work custom_call(const Call& call) {
  const std::string_view target = call.text("custom_call_target");
  if (has_word(kTargetsWithoutProducts, target)) return Count(0);
  if (has_word("__cublas$gemm __cublas$lt$matmul __cublas$lt$matmul$f8", target))
    return cublas_product(call);
  if (has_word("__cudnn$convForward __cudnn$convBiasActivationForward", target))
    return labelled_convolution(call);
  return hidden_work(call);
}

constexpr Row kRows[] = {
    {convolution, "convolution", 0, labelled_convolution},
    {matmul, "dot scaled-dot", 0, dot},
    {matmul, "ragged-dot=grouped_matmul", 0, ragged_dot},
    {activation, "clamp erf logistic=sigmoid tanh"},
    {normalization, "batch-norm-grad batch-norm-inference=batch_norm batch-norm-training"},
    {reduction, "reduce reduce-window select-and-scatter sort topk"},
    {elementwise, "add and maximum minimum mulhi multiply=mul or xor compare", kCommutes},
    {elementwise,
     "abs acos acosh asin asinh atan atan2 atanh cbrt ceil complex cosh cosine=cos "
     "count-leading-zeros divide=div exponential=exp exponential-minus-one floor imag is-finite "
     "log "
     "log-plus-one map negate=neg not popcnt power=pow real remainder round-nearest-afz "
     "round-nearest-even rsqrt select shift-left shift-right-arithmetic shift-right-logical sign "
     "sine=sin sinh sqrt subtract=sub tan"},
    {layout,
     "add-dependency bitcast broadcast copy copy-done copy-start domain dynamic-reshape "
     "opt-barrier "
     "reshape reverse set-dimension-size shuffle transpose"},
    {indexing, "concatenate=concat dynamic-slice dynamic-update-slice gather pad scatter slice"},
    {shape,
     "after-all constant get-tuple-element iota parameter partition-id replica-id "
     "rng-bit-generator tuple"},
    {shape, "get-dimension-size", kReadsShapes},
    {shape, "rng rng-get-and-update-state", kRandom | kHasEffects},
    {conversion, "bitcast-convert convert=cast reduce-precision stochastic-convert"},
    {control_flow, "async-start call conditional scan while", kRunsSubgraphs},
    {control_flow, "async-done async-update"},
    {other, "fusion", kRunsSubgraphs},
    {other, "custom-call", 0, custom_call},
    {other, "cholesky fft triangular-solve", 0, no_formula},
    {other, "infeed outfeed recv recv-done send send-done", kHasEffects},
    // Other devices wait for these, though XLA may remove one that all of them leave unused.
    {other,
     "all-gather all-gather-done all-gather-start all-reduce all-reduce-done all-reduce-start "
     "all-to-all collective-broadcast collective-permute collective-permute-done "
     "collective-permute-start collective-reduce ragged-all-to-all reduce-scatter",
     kMayHaveEffects},
};

constexpr Default kDefaults[] = {
    {"feature_group_count", "1"},
    {"batch_group_count", "1"},
    {"lhs_batch_dims", "[]"},
    {"rhs_batch_dims", "[]"},
    {"lhs_contracting_dims", "[]"},
    {"rhs_contracting_dims", "[]"},
    {"operand_batching_dims", "[]"},
    {"start_indices_batching_dims", "[]"},
    {"input_batching_dims", "[]"},
    {"scatter_indices_batching_dims", "[]"},
    {"operand_precision", "{default,default}"},
    {"indices_are_sorted", "false"},
    {"unique_indices", "false"},
    {"is_stable", "false"},
    {"largest", "true", "topk"},
    {"constrain_layout", "false"},
    {"use_global_device_ids", "false"},
    {"is_host_transfer", "false"},
    {"custom_call_has_side_effect", "false"},
    {"api_version", "API_VERSION_ORIGINAL"},
};

Flags flags(const Call& call) {
  if (call.op.name == "compare") return has_word("EQ NE", call.text("direction")) ? kCommutes : 0;
  const AttributeValue* effect = call.attribute("custom_call_has_side_effect");
  return effect != nullptr && !equals_literal(*effect, "false") ? kHasEffects : call.op.flags;
}

// Those of TFLite's StableHLO operators too.
constexpr std::string_view kStructural =
    "api_version base_dilations batch_group_count broadcast_dimensions call_target_name "
    "channel_id collapsed_slice_dims compare_type comparison_direction "
    "custom_call_has_side_effect custom_call_target dim_labels dimension dimensions "
    "dynamic_slice_sizes edge_padding_high edge_padding_low feature_group_count feature_index "
    "fft_length fft_type has_side_effect index_vector_dim indices_are_sorted "
    "input_batch_dimension input_feature_dimension input_spatial_dimensions inserted_window_dims "
    "interior_padding iota_dimension is_stable kernel_input_feature_dimension "
    "kernel_output_feature_dimension kernel_spatial_dimensions kind lhs_batch_dims "
    "lhs_batching_dimensions lhs_contracting_dimensions lhs_contracting_dims lhs_dilation "
    "lhs_ragged_dims limit_indices offset_dims operand_batching_dims operand_layout_constraints "
    "operand_precision output_batch_dimension output_feature_dimension output_spatial_dimensions "
    "output_to_operand_aliasing permutation precision_config replica_groups rhs_batch_dims "
    "rhs_batching_dimensions rhs_contracting_dimensions rhs_contracting_dims rhs_dilation "
    "rhs_group_dims scatter_dims_to_operand_dims sharding slice slice_sizes source_target_pairs "
    "start_index_map start_indices start_indices_batching_dims unique_indices update_window_dims "
    "use_global_device_ids window window_dilations window_dimensions window_reversal "
    "window_strides";

}  // namespace
}  // namespace hlo_table

constinit const Dialect kHlo{.rows = hlo_table::kRows,
                             .defaults = hlo_table::kDefaults,
                             .structural = hlo_table::kStructural,
                             .flags = hlo_table::flags};

std::optional<Operator> find_hlo_operator(std::string_view op) {
  if (auto plain = find_in(kHlo, op)) return plain;
  const std::size_t dash = op.rfind('-');
  if (dash == std::string_view::npos || !has_word("start update done", op.substr(dash + 1)))
    return std::nullopt;
  auto wrapped = find_in(kHlo, op.substr(0, dash));
  if (!wrapped) return std::nullopt;
  wrapped->canonical = {};
  wrapped->flags &= ~kCommutes;
  if (op.ends_with("-start")) {
    // Its result is a tuple of the operands, the results and a context.
    if (wrapped->work != nullptr) wrapped->work = no_formula;
  } else {
    wrapped->work = nullptr;
    wrapped->flags &= ~kRunsSubgraphs;
  }
  return wrapped;
}

bool is_target_without_products(std::string_view target) {
  return has_word(hlo_table::kTargetsWithoutProducts, target);
}

Work stablehlo_convolution(const Call& call) {
  const auto item = [&](std::string_view name, std::size_t i, std::int64_t if_absent) {
    const auto listed = hlo_table::axes(call, name);
    return listed && i < listed->size() ? (*listed)[i] : if_absent;
  };
  const auto size = [&](const Type& type, std::string_view name, std::size_t i) {
    return extent(type, item(name, i, INT64_MAX));
  };
  Count count = size(call.output(), "output_batch_dimension", 0) *
                size(call.output(), "output_feature_dimension", 0) *
                size(call.input(1), "kernel_input_feature_dimension", 0);
  for (std::size_t i = 0; count.value && i + 2 < call.output().dims.size(); ++i) {
    count = count * hlo_table::taps({item("window_strides", i, 1), item("padding", 2 * i, 0),
                                     item("lhs_dilation", i, 1), item("rhs_dilation", i, 1)},
                                    size(call.input(0), "input_spatial_dimensions", i),
                                    size(call.input(1), "kernel_spatial_dimensions", i),
                                    size(call.output(), "output_spatial_dimensions", i));
  }
  return count;
}

}  // namespace irlens::dialects
