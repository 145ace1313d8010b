// Shape rules for operators on audio, text and encoded images.
#include <algorithm>

#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::onnx_rules {
namespace {

// A real signal's spectrum is symmetric, so half of it is enough.
Size one_sided_bins(const Size& length) { return floor_div(length, 2) + 1; }

void dft(ShapeCall& call) {
  const Inferred& x = call.input();
  if (x.rank() < 2) return;
  const bool is_one_sided = call.integer("onesided", 0) != 0;
  const bool gives_real_signal = is_one_sided && call.integer("inverse", 0) != 0;
  const Size axis = call.has_input(2) ? call.scalar(2).integer()
                                      : call.integer("axis", call.opset >= 20 ? -2 : 1);
  Sizes dims =
      axis.number() || (!is_one_sided && !call.has_input(1)) ? x.dims : Sizes(x.dims.size());
  if (axis.number()) {
    Size& length = dims[call.axis(axis.constant(), x.rank())];
    if (gives_real_signal) length = (length - 1) * 2;
    if (call.has_input(1)) length = call.scalar(1).integer();
    if (is_one_sided && !gives_real_signal) length = one_sided_bins(length);
  }
  dims.back() = gives_real_signal ? 1 : 2;
  call.set_dims(std::move(dims));
}

void stft(ShapeCall& call) {
  const Inferred& x = call.input();
  const Size frame = call.has_input(2) ? call.input(2).dim(0) : call.scalar(3).integer();
  const Size frames = floor_div(x.dim(1) - frame, call.scalar(1).integer()) + 1;
  call.set_dims(
      {x.dim(0), frames, call.integer("onesided", 1) != 0 ? one_sided_bins(frame) : frame, 2});
}

void window_function(ShapeCall& call) { call.set_dims({call.scalar(0).integer()}); }

void mel_weight_matrix(ShapeCall& call) {
  call.set_dims({one_sided_bins(call.scalar(1).integer()), call.scalar(0).integer()});
}

void image_decoder(ShapeCall& call) {
  call.set_dims(
      {call.data_size(), call.data_size(), call.text("pixel_format") == "Grayscale" ? 1 : 3});
}

void string_normalizer(ShapeCall& call) {
  call.attribute("stopwords") == nullptr ? same_shape(call) : set_last_dim(call, call.data_size());
}

void string_split(ShapeCall& call) {
  if (!call.input().is_ranked) return;
  Sizes dims = call.input().dims;
  call.set(1, ElementType::int64, dims);
  dims.push_back(call.data_size());
  call.set_dims(std::move(dims));
}

void tf_idf_vectorizer(ShapeCall& call) {
  const Integers indices = call.integers("ngram_indexes");
  if (!indices.empty()) set_last_dim(call, Size(std::ranges::max(indices)) + 1);
}

constexpr ElementRule kOutputDatatype{"output_datatype", ElementRule::kNoOperand,
                                      ElementType::float32};

constexpr ShapeRow kSignalRows[] = {
    {"DFT", dft},
    {"STFT", stft},
    {"BlackmanWindow HammingWindow HannWindow", window_function, kOutputDatatype},
    {"MelWeightMatrix", mel_weight_matrix, kOutputDatatype},
    {"ImageDecoder", image_decoder, always(ElementType::uint8)},
    {"StringNormalizer", string_normalizer},
    {"StringSplit", string_split},
    {"TfIdfVectorizer", tf_idf_vectorizer, always(ElementType::float32)},
};

}  // namespace

constinit const ShapeTable kSignals = kSignalRows;

}  // namespace irlens::dialects::onnx_rules
