// Shape rules for convolutions, pools and resampling.
#include <cmath>
#include <numeric>

#include "base/strings.h"
#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {
namespace {

// A batch of images of any number of spatial axes.
struct Images {
  Images(const Inferred& x, Channels order, std::size_t spatial_axes)
      : batch(x.dim(0)), channels(x.dim(order == Channels::last ? -1 : 1)), order_(order) {
    const std::int64_t first = order == Channels::last ? 1 : 2;
    for (std::size_t i = 0; i < spatial_axes; ++i)
      sizes.push_back(x.dim(first + static_cast<std::int64_t>(i)));
  }

  Sizes dims() const {
    Sizes all{batch};
    all.insert(all.end(), sizes.begin(), sizes.end());
    all.insert(order_ == Channels::last ? all.end() : all.begin() + 1, channels);
    return all;
  }

  Size batch;
  Size channels;
  Sizes sizes;

 private:
  Channels order_;
};

// The attributes of a sliding window, with one entry for each spatial axis.
struct Window {
  Window(const ShapeCall& call, Sizes kernel_sizes)
      : kernel(std::move(kernel_sizes)),
        strides(list(call, "strides", 1, 1)),
        dilations(list(call, "dilations", 1, 1)),
        pads(list(call, "pads", 2, 0)),
        is_same(call.text("auto_pad").starts_with("SAME")) {
    if (call.text("auto_pad") == "VALID") pads.assign(pads.size(), 0);
    if (call.input().is_ranked)
      call.agree(call.input().rank() - 2, kernel.size(), "the numbers of spatial axes");
  }

  Sizes list(const ShapeCall& call, std::string_view name, std::size_t per_axis,
             int if_absent) const {
    Integers given = call.integers(name);
    if (given.empty()) given.assign(per_axis * kernel.size(), if_absent);
    call.agree(given.size(), per_axis * kernel.size(),
               concat("the given and needed numbers of ", name));
    return {given.begin(), given.end()};
  }
  Size extent(std::size_t axis) const { return (kernel[axis] - 1) * dilations[axis] + 1; }
  Size padding(std::size_t axis) const { return pads[axis] + pads[axis + kernel.size()]; }

  Sizes kernel;
  Sizes strides;
  Sizes dilations;
  Sizes pads;
  bool is_same;
};

// Missing if the number of spatial axes is unknown.
std::optional<Sizes> kernel_of(const ShapeCall& call, const Inferred& weights) {
  const Integers given = call.integers("kernel_shape");
  if (!given.empty()) return Sizes(given.begin(), given.end());
  // Of the operators with channels last, only this one keeps its weights that way too.
  const bool are_weights_last = call.node.op == "NhwcConv";
  if (weights.rank() > 2)
    return Images(weights, are_weights_last ? Channels::last : Channels::first,
                  weights.dims.size() - 2)
        .sizes;
  return call.input().rank() > 2 ? std::optional(Sizes(call.input().dims.size() - 2))
                                 : std::nullopt;
}

template <std::size_t weights>
void convolution(ShapeCall& call) {
  set_convolution(call, call.input(weights), Channels::first);
  if (call.node.op == "Conv")
    call.agree(call.input(1).dim(0), call.input(2).dim(0), "the numbers of filters and of biases");
}

void transposed_convolution(ShapeCall& call) {
  set_transposed_convolution(call, call.input(1), Channels::first, Sizes());
}

void causal_convolution(ShapeCall& call) {
  const Inferred& x = call.input();
  same_shape(call);
  call.set(1, x.element,
           {x.dim(0), x.dim(1), (call.input(1).dim(-1) - 1) * call.integer("dilation", 1)});
}

void pool(ShapeCall& call) { set_pool(call, Channels::first); }
void global_pool(ShapeCall& call) { set_global_pool(call, Channels::first); }

void max_unpool(ShapeCall& call) {
  if (call.has_input(2))
    return call.set_dims(call.sizes(2).value_or(Sizes(call.integers("kernel_shape").size() + 2)));
  Inferred weights =
      Inferred::tensor(ElementType::unknown, {call.input().dim(1), call.input().dim(1)});
  set_transposed_convolution(call, weights, Channels::first, Sizes());
}

void max_roi_pool(ShapeCall& call) {
  const Integers pooled = call.integers("pooled_shape");
  Sizes dims{call.input(1).dim(0), call.input().dim(1)};
  dims.insert(dims.end(), pooled.begin(), pooled.end());
  call.set_dims(std::move(dims));
}

void roi_align(ShapeCall& call) {
  call.set_dims({call.input(1).dim(0), call.input().dim(1), call.integer("output_height", 1),
                 call.integer("output_width", 1)});
}

// If a scale such as 1/300 was rounded up to float32, a product with it still rounds down to the
// same integer as with the fraction. That holds for sizes up to about four million.
Size scaled_by_fraction(const Size& size, double scale) {
  constexpr int kLargestDenominator = 1024;
  constexpr double kLargestScale = 1024;
  for (int denominator = 1;
       denominator <= kLargestDenominator && scale > 0 && scale < kLargestScale; ++denominator) {
    const double numerator = std::floor(scale * denominator);
    if (static_cast<float>(numerator / denominator) == scale)
      return floor_div(size * static_cast<std::int64_t>(numerator), denominator);
  }
  return {};
}

// Runtimes multiply in float32 and round down.
Size scaled(const Size& size, const Element& scale) {
  if (size.is_symbolic() && scale.real) return scaled_by_fraction(size, *scale.real);
  constexpr ElementType kFloat = ElementType::float32;
  const Element exact = multiply(convert(size, ElementType::int64, kFloat), scale, kFloat);
  return convert(round_down(exact, kFloat), kFloat, ElementType::int64).integer();
}

// All axes get the one scale that makes the result just fit, or just cover, the given sizes.
Sizes keeping_aspect_ratio(const Sizes& from, const Sizes& to, bool must_fit) {
  Sizes sizes(from.size());
  if (!numbers_of(from) || !numbers_of(to) || product(from).is(0)) return sizes;
  const auto real = [](const Size& size) { return static_cast<float>(size.constant()); };
  float scale = must_fit ? INFINITY : 0;
  for (std::size_t i = 0; i < from.size(); ++i)
    scale = must_fit ? std::min(scale, real(to[i]) / real(from[i]))
                     : std::max(scale, real(to[i]) / real(from[i]));
  for (std::size_t i = 0; i < from.size(); ++i) {
    const Element size = Element::of_real(std::round(scale * real(from[i])));
    sizes[i] = convert(size, ElementType::float32, ElementType::int64).integer();
  }
  return sizes;
}

std::optional<Elements> scales_of(ShapeCall& call) {
  const auto real = [](const AttributeValue* value) {
    return value != nullptr && value->as<float>() != nullptr ? Element::of_real(*value->as<float>())
                                                             : Element();
  };
  if (call.attribute("height_scale") != nullptr) {
    return Elements{Element::of_real(1), Element::of_real(1), real(call.attribute("height_scale")),
                    real(call.attribute("width_scale"))};
  }
  if (const AttributeValue* given = call.attribute("scales");
      given != nullptr && given->as<List>() != nullptr) {
    Elements scales;
    for (const AttributeValue& item : given->as<List>()->items) scales.push_back(real(&item));
    return scales;
  }
  const Elements* known = call.elements(call.node.op == "Resize" && call.opset >= 11 ? 2 : 1);
  // With this mode, the specification scales the cropped size, and ONNX Runtime the whole.
  if (known == nullptr || call.text("coordinate_transformation_mode") == "tf_crop_and_resize")
    return std::nullopt;
  return *known;
}

void resize(ShapeCall& call) {
  const Inferred& x = call.input();
  Integers axes = call.integers("axes");
  const bool has_sizes = call.has_input(3) && !call.input(3).element_count().is(0);
  std::optional<Sizes> sizes = has_sizes ? call.sizes(3) : std::nullopt;
  const std::string_view policy = call.text("keep_aspect_ratio_policy");
  const bool stretches = policy.empty() || policy == "stretch";
  if (!x.is_ranked) {
    if (sizes && axes.empty() && stretches) call.set_dims(*sizes);
    return;
  }
  if (axes.empty()) {
    axes.resize(x.dims.size());
    std::iota(axes.begin(), axes.end(), 0);
  }
  Sizes from;
  for (const std::int64_t axis : axes) from.push_back(x.dims[call.axis(axis, x.rank())]);
  if (const std::optional<Elements> scales = has_sizes ? std::nullopt : scales_of(call)) {
    call.agree(scales->size(), axes.size(), "the numbers of scales and of axes");
    sizes.emplace();
    for (std::size_t i = 0; i < axes.size(); ++i) sizes->push_back(scaled(from[i], (*scales)[i]));
  }
  if (!sizes) sizes = Sizes(axes.size());
  call.agree(sizes->size(), axes.size(), "the numbers of sizes and of axes");
  if (has_sizes && !stretches) sizes = keeping_aspect_ratio(from, *sizes, policy == "not_larger");
  Sizes dims = x.dims;
  for (std::size_t i = 0; i < axes.size(); ++i) dims[call.axis(axes[i], x.rank())] = (*sizes)[i];
  call.set_dims(std::move(dims));
}

void affine_grid(ShapeCall& call) {
  std::optional<Sizes> dims = call.sizes(1);
  if (!dims || dims->size() < 3) return;
  dims->erase(dims->begin() + 1);
  dims->emplace_back(dims->size() - 1);
  call.set_dims(std::move(*dims));
}

constexpr ShapeRow kWindowRows[] = {
    {"Conv DeformConv", convolution<1>},
    {"ConvInteger", convolution<1>, always(ElementType::int32)},
    {"QLinearConv", convolution<3>, like_operand(7)},
    {"ConvTranspose", transposed_convolution},
    {"CausalConvWithState", causal_convolution},
    {"AveragePool LpPool MaxPool", pool},
    {"GlobalAveragePool GlobalLpPool GlobalMaxPool", global_pool},
    {"MaxUnpool", max_unpool},
    {"MaxRoiPool", max_roi_pool},
    {"RoiAlign", roi_align},
    {"Resize Upsample", resize},
    {"GridSample", grid_sample},
    {"AffineGrid", affine_grid},
};

}  // namespace

constinit const ShapeTable kWindows = kWindowRows;

void set_convolution(ShapeCall& call, const Inferred& weights, Channels channels) {
  const std::optional<Sizes> kernel = kernel_of(call, weights);
  if (!kernel) return;
  const Window window(call, *kernel);
  Images images(call.input(), channels, kernel->size());
  if (channels == Channels::first && call.node.domain != "com.microsoft.nchwc") {
    call.agree(images.channels, weights.dim(1) * call.integer("group", 1),
               "the channels of the input and of the weights");
  }
  images.channels = weights.dim(0);
  for (std::size_t i = 0; i < kernel->size(); ++i) {
    Size& size = images.sizes[i];
    const Size room = window.is_same ? size - 1 : size + window.padding(i) - window.extent(i);
    if (is_at_least(-1, room) && !size.is(0)) {
      ShapeCall::conflict(concat("a kernel of ", to_string(*kernel), " does not fit into ",
                                 to_string(call.input().dims)));
    }
    size = floor_div(room, window.strides[i]) + 1;
    call.assume_at_least(size, 1);
  }
  call.set_dims(images.dims());
}

void set_transposed_convolution(ShapeCall& call, const Inferred& weights, Channels channels,
                                const std::optional<Sizes>& pads) {
  const std::optional<Sizes> kernel = kernel_of(call, weights);
  if (!kernel) return;
  Window window(call, *kernel);
  if (!pads || !pads->empty())
    window.pads = pads && pads->size() == window.pads.size() ? *pads : Sizes(window.pads.size());
  const Sizes extra = window.list(call, "output_padding", 1, 0);
  const Integers given = call.integers("output_shape");
  Images images(call.input(), channels, kernel->size());
  images.channels = weights.dim(1) * call.integer("group", 1);
  for (std::size_t i = 0; i < kernel->size(); ++i) {
    Size& size = images.sizes[i];
    const Size unpadded = window.strides[i] * (size - 1) + extra[i] + window.extent(i);
    if (given.size() >= kernel->size()) {
      size = given[given.size() - kernel->size() + i];
    } else if (window.is_same) {
      // Runtimes disagree on what to do if that would take negative padding.
      size = is_at_least(unpadded, size * window.strides[i]) ? size * window.strides[i] : Size();
    } else {
      size = unpadded - window.padding(i);
    }
  }
  call.set_dims(images.dims());
}

void set_pool(ShapeCall& call, Channels channels) {
  call.output(1) = Inferred::tensor(ElementType::int64);
  const Integers kernel = call.integers("kernel_shape");
  if (kernel.empty()) return;
  const Window window(call, Sizes(kernel.begin(), kernel.end()));
  const bool rounds_up = call.integer("ceil_mode", 0) != 0;
  Images images(call.input(), channels, kernel.size());
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    Size& size = images.sizes[i];
    const Size& stride = window.strides[i];
    const Size room = size + window.padding(i) - window.extent(i);
    if (window.is_same) {
      size = ceil_div(size, stride);
    } else if (rounds_up) {
      // A window that would start in the padding at the end is left out.
      size = min(ceil_div(room, stride) + 1, ceil_div(size + window.pads[i], stride));
    } else {
      // Runtimes differ in what they make of a window that does not fit.
      size = is_at_least(-1, room) ? Size() : floor_div(room, stride) + 1;
    }
    call.assume_at_least(size, 1);
  }
  call.set_dims(images.dims());
  call.set(1, ElementType::int64, images.dims());
}

void set_global_pool(ShapeCall& call, Channels channels) {
  if (call.input().rank() < 2) return;
  Images images(call.input(), channels, call.input().dims.size() - 2);
  images.sizes.assign(images.sizes.size(), 1);
  call.set_dims(images.dims());
}

void grid_sample(ShapeCall& call) {
  const Inferred& grid = call.input(1);
  if (grid.rank() < 3) return;
  Sizes dims{call.agree(call.input().dim(0), grid.dim(0), "the batch sizes"), call.input().dim(1)};
  dims.insert(dims.end(), grid.dims.begin() + 1, grid.dims.end() - 1);
  call.set_dims(std::move(dims));
}

}  // namespace irlens::dialects::onnx_rules
