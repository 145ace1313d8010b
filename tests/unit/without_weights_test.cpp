#include "formats/without_weights.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "extract/onnx_copier.h"
#include "formats/onnx/fields.h"

namespace irlens {
namespace {

constexpr std::size_t kWeightBytes = 100'000;

// Its weight is all `w`, and its documentation, which is as long, all `d`.
std::string model_with_a_weight() {
  std::string tensor;
  put_field(tensor, onnx::TensorProto::kRawData, std::string(kWeightBytes, 'w'));
  put_field(tensor, onnx::TensorProto::kDocString, std::string(kWeightBytes, 'd'));
  std::string graph;
  put_field(graph, onnx::GraphProto::kInitializer, tensor);
  std::string model;
  put_integer(model, onnx::ModelProto::kIrVersion, 9);
  put_field(model, onnx::ModelProto::kGraph, graph);
  return model;
}

std::string copied(const std::string& file) {
  std::string copy(file.size(), '-');
  copy_without_weights(Source(file), copy);
  return copy;
}

TEST(WithoutWeights, LeavesOutTheValuesAndNothingElse) {
  std::string expected = model_with_a_weight();
  std::ranges::replace(expected, 'w', '-');
  EXPECT_EQ(copied(model_with_a_weight()), expected);
}

TEST(WithoutWeights, CopiesADamagedFileWhole) {
  const std::string cut = model_with_a_weight().substr(0, kWeightBytes + 100);
  EXPECT_EQ(copied(cut), cut);
}

}  // namespace
}  // namespace irlens
